#pragma once

#include <functional>
#include <string>
#include <vector>

#include "executor/worker_config.h"
#include "model/target_info.h"
#include "model/verdict.h"

namespace gemmfuzz {

struct FaultInjectionResult {
  enum class Outcome : std::uint8_t { caught, missed, not_applicable };
  std::string name;
  Outcome outcome = Outcome::not_applicable;
  VerdictKind kind = VerdictKind::pass;  ///< The verdict that detected the fault.
  std::string calls;                     ///< The case that detected the fault.
  std::int64_t cases = 0;                ///< The number of cases run.
};

/// Injects each fault into the target, and runs generated cases that trigger it until one fails with the expected
/// verdict and passes without the fault.
std::vector<FaultInjectionResult> run_selftest(const WorkerConfig& config, std::uint64_t seed, int jobs);

}  // namespace gemmfuzz
