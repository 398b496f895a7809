#pragma once

#include <map>

#include "executor/worker_executor.h"
#include "findings/known_issues.h"

namespace gemmfuzz {

/// The reason why a case is not timed.
struct SkipReason {
  std::string text;
  bool is_new_failure = false;
};

/// Times cases on one library. A case is timed only after it has passed the oracle's check.
class BenchmarkRunner {
 public:
  BenchmarkRunner(const WorkerConfig& config, std::vector<KnownIssue> known_issues)
      : executor_(config), known_issues_(std::move(known_issues)) {}

  [[nodiscard]] const TargetInfo& target_info() { return executor_.target_info(); }
  /// Checks `calls` on its own data and on random data, and caches the result.
  std::optional<SkipReason> find_skip_reason(const TestCase& calls);
  /// Returns the cached verdict of the check on random data.
  [[nodiscard]] const Verdict& get_verdict(const TestCase& calls) const;
  /// The result has no samples if the case is skipped.
  TimingResult time(const TestCase& calls, std::int64_t run_count = 1);
  /// Returns the median time, or 0 if the case is skipped.
  double seconds(const TestCase& calls);
  /// The next timing gets a new worker, and so new buffers.
  void restart_worker() { executor_.restart_worker(); }

  double bandwidth();
  /// Returns the operations per second of a large GEMM with the types and modes of `call`; 0 if it cannot be timed.
  double get_peak_rate(const Call& call);

 private:
  WorkerExecutor executor_;
  std::vector<KnownIssue> known_issues_;
  std::map<std::string, std::pair<Verdict, std::optional<SkipReason>>> checked_;
  std::map<std::string, double> peaks_;
  double bandwidth_ = 0;
};

double count_operations(const TestCase& calls);
/// Counts each input as read once and each output as written once.
double count_bytes(const TestCase& calls);

}  // namespace gemmfuzz
