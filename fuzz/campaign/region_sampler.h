#pragma once

#include <map>

#include "analysis/failure_analyzer.h"
#include "executor/worker_executor.h"

namespace gemmfuzz {

/// Checks cases from the suppressed regions of fatal findings in a separate worker, so that a second bug in such a
/// region is found. It takes a fixed fraction of a run's time, and on a GPU triggers a limited number of faults.
class RegionSampler {
 public:
  struct Sample {
    std::size_t finding;
    TestCase calls;
  };

  RegionSampler(WorkerExecutor& executor, const FailureAnalyzer& analyzer)
      : executor_(&executor), analyzer_(&analyzer) {}

  void add_sample(Sample sample);
  /// Returns a case of the region that has used the least time, if the budget for a run of `run_seconds` allows one. On
  /// a GPU, a region that may hang or has already terminated a worker is excluded.
  std::optional<Sample> take_sample(double run_seconds);
  /// Checks `sample`, and charges the time since `start_time` to the budget.
  Verdict check_sample(const Sample& sample, double start_time);

  [[nodiscard]] std::int64_t get_sample_count() const { return sample_count_; }
  [[nodiscard]] std::int64_t get_lost_worker_count() const { return lost_worker_count_; }

 private:
  struct Region {
    std::optional<TestCase> pending;
    double seconds = 0;
    bool is_closed = false;
  };

  [[nodiscard]] bool may_hang(const Call& call) const;
  [[nodiscard]] bool corrupts_library_state(const Call& call) const;

  WorkerExecutor* executor_;
  const FailureAnalyzer* analyzer_;
  std::map<std::size_t, Region> regions_;
  std::int64_t sample_count_ = 0, lost_worker_count_ = 0;
  double seconds_ = 0;
};

}  // namespace gemmfuzz
