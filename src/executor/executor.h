#pragma once

#include <string>

#include "model/call.h"
#include "model/target_info.h"
#include "model/verdict.h"

namespace gemmfuzz {

/// Runs one case at a time for failure analysis, and survives a fatal verdict.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Throws EnvironmentError if the target cannot be opened.
  virtual const TargetInfo& target_info() = 0;
  /// Checks `calls` with the default timeout. Throws Interrupted.
  Verdict check(const TestCase& calls) { return check_with_timeout(calls, 1); }
  /// Checks `calls` with the default timeout multiplied by `timeout_scale`. Throws Interrupted.
  virtual Verdict check_with_timeout(const TestCase& calls, double timeout_scale) = 0;
  /// Makes the next case run in a process that has run no other case.
  virtual void restart_worker() = 0;
  /// Returns the algorithm that an lt call would use, without launching it. Empty if there is none.
  virtual std::string resolve_algorithm(const Call& call) = 0;
  /// Returns `calls` with each `tweak` replaced by the algorithm that it selects, if it selects one.
  virtual TestCase resolve_algorithm_seeds(TestCase calls) = 0;
  /// Returns the monotonic time in seconds against which analysis measures its deadlines.
  [[nodiscard]] virtual double get_time() const = 0;
};

}  // namespace gemmfuzz
