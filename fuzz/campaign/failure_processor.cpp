#include "fuzz/campaign/failure_processor.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/worker/campaign_state.h"
#include "model/case_line.h"
#include "support/clock.h"

namespace gemmfuzz {
namespace {

/// A GPU library may have dozens of bugs, and in a short run each must leave time for the others.
double get_shrink_timeout_seconds(const CampaignLimits& limits, const TargetInfo& target_info) {
  return target_info.is_gpu() ? std::clamp(limits.seconds / 10, 6.0, 60.0) : std::clamp(limits.seconds / 4, 15.0, 60.0);
}

}  // namespace

FailureProcessor::FailureProcessor(const CampaignOptions& options, WorkerExecutor& executor)
    : executor_(&executor),
      max_new_findings_(options.limits.findings),
      analyzer_(executor, options.corpus, options.known_issues,
                get_shrink_timeout_seconds(options.limits, executor.target_info())),
      outcomes_(options.outcome_path) {}

std::int64_t FailureProcessor::count_new_findings() {
  return std::ranges::count_if(analyzer_.findings(), &Finding::is_new);
}

bool FailureProcessor::has_reached_finding_limit() {
  return count_new_findings() >= max_new_findings_ || analyzer_.findings().size() >= kMaxFindingCount;
}

bool FailureProcessor::attribute(const Failure& failure) {
  const std::optional<std::size_t> finding = analyzer_.attribute(failure);
  if (finding) outcomes_.record(failure.position, {failure.verdict.kind, finding});
  return finding.has_value();
}

void FailureProcessor::add_failure(Failure failure) {
  if (!attribute(failure)) failure_queue_.add(std::move(failure));
}

void FailureProcessor::record_rerun(const RerunResult& rerun, double time) {
  const auto& [shard_case_index, calls] = rerun.candidate;
  outcomes_.record(shard_case_index, {rerun.verdict.kind, std::nullopt});
  if (is_failure(rerun.verdict.kind)) add_failure({calls, rerun.verdict, {}, time, shard_case_index});
}

void FailureProcessor::analyze_failure(const Failure& failure) {
  const double start_time = now();
  outcomes_.record(failure.position, {failure.verdict.kind, analyzer_.analyze_failure(failure)});
  executor_->rest();
  failure_queue_.erase_if([&](const Failure& other) { return attribute(other); });
  seconds_ += now() - start_time;
}

FaultIsolationResult FailureProcessor::isolate_worker_exit(const WorkerExitSnapshot& snapshot) {
  const double start_time = now();
  FaultIsolationResult isolation = isolate_fault(*executor_, snapshot);
  seconds_ += now() - start_time;
  return isolation;
}

void FailureProcessor::save_pending_failures() {
  failure_queue_.erase_if([&](const Failure& failure) { return attribute(failure); });
  for (const Failure& failure : failure_queue_.take_all()) {
    if (has_reached_finding_limit()) return;
    const std::optional<std::size_t> finding = analyzer_.save_unanalyzed(failure);
    outcomes_.record(failure.position, {failure.verdict.kind, finding});
    if (!finding) deferred_cases_.push_back(failure.calls);
  }
}

void FailureProcessor::add_to_result(RunResult& result) {
  result.analysis_seconds = seconds_;
  result.findings = analyzer_.findings();
  if (failure_queue_.overflow() > 0) {
    result.notes.push_back(fmt::format("failures counted but not examined, since others in the same kernels were: {}",
                                       failure_queue_.overflow()));
  }
  for (const TestCase& calls : deferred_cases_)
    result.notes.push_back("possible duplicate saved without analysis: " + print(calls));
  if (sampler_.get_sample_count() > 0) {
    result.notes.push_back(fmt::format("suppressed cases checked in a separate worker: {}, of which {} ended it",
                                       sampler_.get_sample_count(), sampler_.get_lost_worker_count()));
  }
  outcomes_.set_case_count(result.positions);
  for (const TestCase& calls : analyzer_.get_unreproduced_timeouts())
    result.notes.push_back("a timeout on a busy machine did not repeat: " + print(calls));
}

}  // namespace gemmfuzz
