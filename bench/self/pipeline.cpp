#include "bench/self/pipeline.h"

#include <fmt/format.h>

#include "analysis/dedup_rule_set.h"
#include "fuzz/campaign/fuzz_worker_manager.h"
#include "fuzz/campaign/profile_scheduler.h"
#include "model/case_line.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
namespace {

[[noreturn]] void throw_worker_crash(WorkerExecutor& executor, const WorkerExitSnapshot& snapshot) {
  const FaultIsolationResult isolation = isolate_fault(executor, snapshot);
  if (!isolation.failure) throw EnvironmentError("the worker was lost: " + snapshot.ending.detail);
  throw WorkerCrashError(
      fmt::format("{} ({}) {}: {}", to_string(isolation.failure->verdict.kind), isolation.failure->verdict.detail,
                  isolation.has_repeated ? "in" : "that did not repeat, among", print(isolation.failure->calls)));
}

/// Runs a campaign's fuzzing threads without failure analysis.
class FuzzOnlyCampaign {
 public:
  /// Returns when the first thread has started a case.
  FuzzOnlyCampaign(const CampaignOptions& options, WorkerExecutor& executor, const std::string& call_log)
      : manager(options.worker,
                {.plan = options.plan, .thread_count = options.thread_count, .call_log_path = call_log}),
        executor_(&executor) {
    const TargetInfo& target_info = executor.target_info();
    for (const KnownIssue& issue : options.known_issues) {
      if (issue.is_active(target_info)) known_rules.add_rules(0, issue);
    }
    ProfileScheduler(parse_profile(options.plan.profile), get_target_class(target_info))
        .advance(manager.state(), manager.get_thread_count(), now());
    manager.resume(known_rules.dedup_rules());
    while (manager.state().next_case_index == 0) poll_worker();
  }

  std::optional<WorkerExitSnapshot> poll_for_exit() {
    (void)manager.receive(0.002);
    if (is_interrupted()) throw Interrupted();
    return manager.pop_exit_snapshot();
  }

  void poll_worker() {
    const std::optional<WorkerExitSnapshot> snapshot = poll_for_exit();
    if (!snapshot) return;
    manager.pause();
    throw_worker_crash(*executor_, *snapshot);
  }

  void run_until(double time) {
    while (now() < time) poll_worker();
  }

  [[nodiscard]] double checked() const { return static_cast<double>(manager.statistics().total().checked); }
  DedupRuleSet known_rules;
  FuzzWorkerManager manager;

 private:
  WorkerExecutor* executor_;
};

}  // namespace

PipelineThroughput run_pipeline(const CampaignOptions& options, WorkerExecutor& executor, const std::string& call_log) {
  FuzzOnlyCampaign pipeline(options, executor, call_log);
  FuzzWorkerManager& manager = pipeline.manager;
  const double start = now();
  pipeline.run_until(start + options.limits.seconds);
  for (manager.pause(); manager.is_working();) pipeline.poll_worker();

  PipelineThroughput throughput{now() - start, manager.statistics(), manager.state().coverage.kernel_count()};
  for (const SharedCampaignState::ThreadState& thread : pipeline.manager.get_thread_states())
    std::ranges::transform(throughput.stage_seconds, thread.stage_seconds, throughput.stage_seconds.begin(),
                           std::plus());
  return throughput;
}

RecoveryTiming time_recovery(CampaignOptions options, WorkerExecutor& executor) {
  constexpr double kWindowSeconds = 2;
  constexpr double kRecoveryTimeoutSeconds = 30;
  // The small profile never generates m=257.
  const TestCase faulting = parse_case("gemm m=257 n=1 k=1 alignA=flush");
  options.worker.target.fault_specs.emplace_back("over_read:m=257");
  options.plan.profile = "small";
  FuzzOnlyCampaign pipeline(options, executor, "");
  pipeline.run_until(now() + kWindowSeconds);
  const double warm = pipeline.checked();
  pipeline.run_until(now() + kWindowSeconds);
  const double start = now();
  const double before = pipeline.checked();
  const double rate = (before - warm) / kWindowSeconds;

  pipeline.manager.requeue_cases({{0, faulting}});
  pipeline.manager.update(pipeline.known_rules.dedup_rules());
  const auto require_progress = [&] {
    if (now() - start > kRecoveryTimeoutSeconds)
      throw EnvironmentError("the fuzz worker did not fault and restart within the timeout");
  };
  while (!pipeline.poll_for_exit()) require_progress();
  const auto count_checked = [](const SharedCampaignState::ThreadState& thread) {
    return thread.statistics.total().checked;
  };
  std::vector<std::int64_t> at_restart;
  std::ranges::transform(pipeline.manager.get_thread_states(), std::back_inserter(at_restart), count_checked);
  while (!std::ranges::equal(pipeline.manager.get_thread_states(), at_restart, std::greater(), count_checked)) {
    pipeline.poll_worker();
    require_progress();
  }
  const double stopped = now() - start;
  pipeline.run_until(now() + kWindowSeconds);
  return {stopped, now() - start - (pipeline.checked() - before) / rate};
}

}  // namespace gemmfuzz
