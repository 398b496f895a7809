#pragma once

#include "analysis/failure_analyzer.h"
#include "analysis/failure_queue.h"
#include "analysis/fault_isolation.h"
#include "executor/worker_executor.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/region_sampler.h"
#include "results/outcome_file.h"

namespace gemmfuzz {

/// Owns a campaign's failure queue and analyzer, and measures the time spent on analysis.
class FailureProcessor {
 public:
  FailureProcessor(const CampaignOptions& options, WorkerExecutor& executor);

  [[nodiscard]] FailureAnalyzer& analyzer() { return analyzer_; }
  [[nodiscard]] RegionSampler& get_sampler() { return sampler_; }
  [[nodiscard]] FailureQueue& failure_queue() { return failure_queue_; }
  [[nodiscard]] const std::vector<DedupRule>& dedup_rules() const { return analyzer_.dedup_rules(); }
  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] std::int64_t count_new_findings();
  [[nodiscard]] bool has_reached_finding_limit();

  /// Counts `failure` as a hit of the finding that it matches, or queues it.
  void add_failure(Failure failure);
  /// Records the outcome of a generated case that was rerun outside the fuzzing threads.
  void record_rerun(const RerunResult& rerun, double time);
  void analyze_failure(const Failure& failure);
  FaultIsolationResult isolate_worker_exit(const WorkerExitSnapshot& snapshot);
  /// Saves one queued failure of each category for the next run to analyze.
  void save_pending_failures();

  void add_to_result(RunResult& result);

 private:
  bool attribute(const Failure& failure);

  WorkerExecutor* executor_;
  std::int64_t max_new_findings_;
  FailureAnalyzer analyzer_;
  RegionSampler sampler_{*executor_, analyzer_};
  FailureQueue failure_queue_;
  OutcomeFile outcomes_;
  std::vector<TestCase> deferred_cases_;
  double seconds_ = 0;
};

}  // namespace gemmfuzz
