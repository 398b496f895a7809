#include "fuzz/campaign/campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "executor/worker_executor.h"
#include "fuzz/campaign/corpus_replay.h"
#include "fuzz/campaign/failure_processor.h"
#include "fuzz/campaign/fuzz_worker_manager.h"
#include "fuzz/campaign/profile_scheduler.h"
#include "fuzz/feedback/seed_corpus_io.h"
#include "fuzz/generator/case_generator.h"
#include "model/contract.h"
#include "results/unchecked_requests.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/ranges.h"
#include "support/signal_handler.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

constexpr double kTickSeconds = 0.01;
/// Maximum fraction of the run's time for analyzing failures that resemble ones already analyzed.
constexpr double kMaxDuplicateAnalysisFraction = 0.2;

class Campaign {
 public:
  Campaign(const CampaignOptions& options, WorkerExecutor& executor, double start)
      : options_(&options),
        executor_(&executor),
        start_time_(start),
        target_class_(get_target_class(executor.target_info())),
        processor_(options, executor),
        manager_(executor.setup(), {0,
                                    options.plan,
                                    options.limits.cases,
                                    options.limits.positions,
                                    options.thread_count,
                                    options.outcome_path,
                                    {},
                                    {}}),
        scheduler_(parse_profile(options.plan.profile), target_class_) {
    result_.target_info = executor.target_info();
    result_.plan = options.plan;
    if (!options.plan.is_guided) result_.case_fingerprint = CaseGenerator(target_class_, options.plan).fingerprint();
    executor.set_poll_callback([this] { poll_threads(); });
  }

  RunResult run() {
    run_recording_errors([&] {
      manager_.prepare();
      if (options_->replays && options_->plan.is_guided)
        load_seed_corpus(manager_.state().coverage, options_->corpus, result_.target_info);
      if (options_->replays) replay_corpus();
      check_seed_inputs();
      run_fuzz_loop();
    });
    run_recording_errors([&] { save_pending_failures(); });
    run_recording_errors([&] {
      if (options_->plan.is_guided) save_seed_corpus(manager_.state().coverage, options_->corpus, result_.target_info);
    });
    return build_result();
  }

 private:
  [[nodiscard]] double get_elapsed_seconds() const { return now() - start_time_; }

  void run_recording_errors(const std::function<void()>& step) {
    try {
      step();
    } catch (const Interrupted&) {
      manager_.pause();
    } catch (const std::runtime_error& error) {
      manager_.pause();
      if (result_.problems.empty()) result_.problems.emplace_back(error.what());
    }
  }

  void report_progress(std::string_view activity) {
    activity_ = activity;
    options_->on_progress({get_elapsed_seconds(), manager_.statistics().total().checked,
                           manager_.state().coverage.kernel_count(), std::ssize(processor_.analyzer().findings()),
                           processor_.count_new_findings(), activity});
  }

  [[nodiscard]] bool is_large(const TestCase& calls) const {
    return gemmfuzz::is_large(calls, executor_->setup().memory);
  }

  void replay_corpus() {
    report_progress("replaying the corpus");
    FailureAnalyzer& analyzer = processor_.analyzer();
    auto [entries, excluded_entries] = read_corpus({get_bundled_path("corpus"), options_->corpus}, result_);
    // Replaying a known bug may terminate a GPU worker, which takes too long for the fuzzing threads to wait. They
    // start during that replay, with such calls suppressed.
    const auto is_deferrable = [&](const CorpusFile& file) {
      const CorpusEntry& entry = file.entry;
      return target_class_ == TargetClass::gpu && !is_large(entry.calls) &&
             find_known_issue(analyzer.known_issues(), result_.target_info, entry.calls, entry.verdict) != nullptr;
    };
    const auto deferred = std::ranges::stable_partition(entries, std::not_fn(is_deferrable));
    replay_entries({entries.begin(), deferred.begin()}, *executor_, analyzer, result_);
    if (!deferred.empty() && !processor_.has_reached_finding_limit()) {
      executor_->rest();
      scheduler_.advance(manager_.state(), manager_.get_thread_count(), now());
      manager_.resume(
          add_fatal_issue_suppressions(processor_.dedup_rules(), analyzer.known_issues(), result_.target_info));
    }
    replay_entries(deferred, *executor_, analyzer, result_);
    recheck_known_issues(*executor_, analyzer, excluded_entries, result_);
    executor_->rest();
  }

  void check_seed_inputs() {
    for (const TestCase& calls : options_->starts) {
      if (is_large(calls) && manager_.is_running()) stop_threads();
      const Verdict verdict = executor_->check(calls);
      const Profile profile = classify_profile(calls.back(), target_class_);
      manager_.count(calls, verdict, profile);
      if (is_failure(verdict.kind)) analyze_failure({calls, verdict, {}, get_elapsed_seconds()});
      if (verdict.kind == VerdictKind::pass) manager_.state().coverage.observe(calls.back(), verdict, profile);
    }
  }

  /// At least a quarter of the time limit is left for fuzzing, however long the corpus replay took.
  [[nodiscard]] bool is_past_deadline() const {
    return get_elapsed_seconds() >=
           std::max(options_->limits.seconds, fuzzing_start_seconds_ + options_->limits.seconds / 4);
  }

  bool is_finished() {
    const CampaignLimits& limits = options_->limits;
    const bool has_generated_all = manager_.state().next_case_index >= limits.positions &&
                                   !manager_.has_requeued_cases() && !manager_.is_working() &&
                                   !manager_.has_exit_snapshot();
    return is_past_deadline() || has_generated_all || is_interrupted() || processor_.has_reached_finding_limit() ||
           manager_.statistics().total().checked >= limits.cases || scheduler_.is_exhausted(manager_.state());
  }

  void run_fuzz_loop() {
    const FailureQueue& failure_queue = processor_.failure_queue();
    scheduler_.advance(manager_.state(), manager_.get_thread_count(), now());
    manager_.update(processor_.dedup_rules());
    fuzzing_start_seconds_ = get_elapsed_seconds();
    while (!is_finished()) {
      if (!manager_.is_running() && !manager_.has_exit_snapshot()) manager_.resume(processor_.dedup_rules());
      executor_->release_if_idle();
      report_progress("");
      receive_failures(kTickSeconds);
      poll_threads();
      const bool has_time = processor_.seconds() < kMaxDuplicateAnalysisFraction * get_elapsed_seconds();
      if (!recover_from_worker_exit() && !failure_queue.is_empty() &&
          (has_time || failure_queue.has_unanalyzed_bucket()))
        analyze_next_failure();
      sample_suppressed_region();
    }
    stop_threads();
    while (!processor_.has_reached_finding_limit() && sample_suppressed_region()) {
    }
    const double deadline = now() + std::max(10.0, kMaxDuplicateAnalysisFraction * get_elapsed_seconds());
    while (!failure_queue.is_empty() && !processor_.has_reached_finding_limit() && now() < deadline)
      analyze_next_failure();
  }

  /// The fuzzing threads keep running during failure analysis, so this is also the executor's poll callback.
  void poll_threads() {
    if (now() < next_poll_time_) return;
    next_poll_time_ = now() + kTickSeconds / 2;
    update_external_memory_usage();
    receive_failures(0);
    if (!manager_.is_running()) return;
    scheduler_.advance(manager_.state(), manager_.get_thread_count(), now());
    if (timeline_.is_due(get_elapsed_seconds())) record_coverage_sample();
    record_first_hits();
    report_progress(activity_);
    if (is_past_deadline()) manager_.pause();
  }

  /// Receives the failures that are pending or arrive within `seconds`.
  void receive_failures(double seconds) {
    for (const double start = now(); now() < start + kTickSeconds;) {
      std::optional<Failure> failure = manager_.receive(start + seconds - now());
      if (!failure) return;
      add_failure(std::move(*failure));
    }
  }

  void add_failure(Failure failure) {
    failure.found_at = get_elapsed_seconds();
    if (failure.verdict.kind != VerdictKind::skipped) return processor_.add_failure(std::move(failure));
    processor_.get_sampler().add_sample({failure.suppressed_by, std::move(failure.calls)});
  }

  /// Checks one case from a suppressed region, if the budget allows. Returns whether it did.
  bool sample_suppressed_region() {
    RegionSampler& sampler = processor_.get_sampler();
    const std::optional<RegionSampler::Sample> sample = sampler.take_sample(get_elapsed_seconds());
    if (!sample) return false;
    const double start_time = now();
    const bool needs_exclusive_memory = is_large(sample->calls);
    if (needs_exclusive_memory && manager_.is_running()) stop_threads();
    const Verdict verdict = sampler.check_sample(*sample, start_time);
    if (needs_exclusive_memory) executor_->rest();
    if (is_failure(verdict.kind)) add_failure({sample->calls, verdict, {}});
    manager_.state().has_pending_sample[sample->finding] = false;
    return true;
  }

  /// The executor's memory grows during shrinking, which lowers the memory limit of the fuzz worker.
  void update_external_memory_usage() {
    constexpr double kIntervalSeconds = 0.2;
    if (now() < next_memory_check_time_) return;
    next_memory_check_time_ = now() + kIntervalSeconds;
    manager_.set_external_memory_usage(executor_->host_bytes());
  }

  /// Sets the first-hit time of findings, since threads only count the failures that match a deduplication rule.
  void record_first_hits() {
    std::vector<Finding>& findings = processor_.analyzer().findings();
    for (std::size_t index = 0; index < std::min(findings.size(), kMaxFindingCount); ++index) {
      if (manager_.state().hits[index] > 0) findings[index].record_generation_time(get_elapsed_seconds());
    }
  }

  void record_coverage_sample() {
    timeline_.add(
        {get_elapsed_seconds(), manager_.state().coverage.kernel_count(), manager_.statistics().total().checked});
  }

  /// Pauses the fuzzing threads, and handles their remaining failures and worker exits.
  void stop_threads() {
    for (bool was_busy = true; was_busy;) {
      manager_.pause();
      was_busy = manager_.is_working();
      receive_failures(kTickSeconds);
      was_busy |= recover_from_worker_exit();
      if (is_interrupted()) throw Interrupted();
    }
    manager_.trim_memory_pool();
  }

  void analyze_failure(const Failure& failure) {
    report_progress("shrinking a failure");
    processor_.analyze_failure(failure);
    manager_.update(processor_.dedup_rules());
  }

  void analyze_next_failure() {
    const Failure failure = processor_.failure_queue().take();
    try {
      if (is_large(failure.calls) && manager_.is_running()) stop_threads();
    } catch (...) {
      processor_.failure_queue().add(failure);
      throw;
    }
    analyze_failure(failure);
  }

  Profile get_case_profile(std::int64_t shard_case_index) {
    const GenerationConfig& generation_config = options_->plan;
    return generation_config.is_guided
               ? manager_.state().profile.load()
               : select_profile(generation_config.seed, parse_profile(generation_config.profile), target_class_,
                                generation_config.get_case_index(shard_case_index));
  }

  /// Isolates the faulting case of the oldest worker exit. Returns false if no exit is pending.
  bool recover_from_worker_exit() {
    constexpr int kMaxUnattributedWorkerExits = 5;
    const std::optional<WorkerExitSnapshot> snapshot = manager_.pop_exit_snapshot();
    if (!snapshot) return false;
    report_progress("isolating the faulting case");
    manager_.prepare();
    const double exit_seconds = get_elapsed_seconds();
    FaultIsolationResult isolation = processor_.isolate_worker_exit(*snapshot);
    if (isolation.failure) manager_.state().completed.mark_complete(isolation.failure->position);
    for (const RerunResult& rerun : isolation.rerun_results)
      manager_.state().completed.mark_complete(rerun.candidate.number);
    manager_.requeue_cases(isolation.requeued_cases);
    if (!isolation.failure) {
      // A library that corrupts the heap can crash the worker after its call has returned.
      if (is_fatal(snapshot->ending.kind))
        result_.gaps.push_back("a worker ended outside any library call: " + snapshot->ending.detail);
      if (++unattributed_exit_count_ > kMaxUnattributedWorkerExits)
        throw EnvironmentError("too many workers exited outside a library call: " + snapshot->ending.detail);
      return true;
    }
    Failure& failure = *isolation.failure;
    failure.found_at = exit_seconds;
    for (const RerunResult& rerun : isolation.rerun_results) {
      manager_.count(rerun.candidate.calls, rerun.verdict, get_case_profile(rerun.candidate.number));
      processor_.record_rerun(rerun, exit_seconds);
    }
    if (isolation.rerun_results.empty())
      manager_.count(failure.calls, failure.verdict, get_case_profile(failure.position));
    if (isolation.has_repeated) {
      const GenerationConfig& generation_config = options_->plan;
      const bool has_other_work =
          target_class_ == TargetClass::gpu && generation_config.is_guided && generation_config.only.empty();
      if (has_other_work && !is_large(failure.calls) && !manager_.has_exit_snapshot() && !is_finished())
        resume_with_temporary_suppression(failure);
      analyze_failure(failure);
    } else {
      processor_.analyzer().save_unreproduced(failure);
      manager_.update(processor_.dedup_rules());
    }
    return true;
  }

  /// Shrinking a device fault takes seconds, during which the threads can fuzz other operations and types.
  void resume_with_temporary_suppression(const Failure& failure) {
    const Call& call = failure.calls[failure.verdict.call];
    std::vector<DedupRule> dedup_rules = processor_.dedup_rules();
    const Key& key = get_violated_rule(call) != ArgumentRule::none ? any_key("breaks") : get_key<&Call::type>();
    dedup_rules.push_back(
        DedupRule::make_suppression({{in_family_of(call.op), {&key, ComparisonOperator::equal, {key.get(call)}}}}));
    manager_.resume(dedup_rules);
  }

  void save_pending_failures() {
    if (processor_.has_reached_finding_limit()) return;
    while (std::optional<Failure> failure = manager_.receive(0)) add_failure(std::move(*failure));
    processor_.save_pending_failures();
  }

  RunResult build_result() {
    const SharedCampaignState& state = manager_.state();
    result_.seconds = get_elapsed_seconds();
    result_.statistics = manager_.statistics();
    result_.positions = state.next_case_index;
    result_.kernel_hashes = state.coverage.kernel_hashes();
    record_coverage_sample();
    result_.kernel_timeline = timeline_.points();
    record_first_hits();
    processor_.add_to_result(result_);
    for (std::size_t index = 0; index < std::min(result_.findings.size(), kMaxFindingCount); ++index)
      result_.findings[index].hits += state.hits[index];
    update_known_issue_states(result_);
    append_all(result_.gaps, find_unchecked_requests(options_->plan, result_.statistics, target_class_));

    const auto add_count_note = [&](std::int64_t count, std::string_view label) {
      if (count > 0) result_.notes.push_back(fmt::format("{}: {}", label, count));
    };
    if (result_.target_info.is_gpu() && !result_.target_info.has_kernel_tracing)
      result_.notes.emplace_back(kMissingKernelNamesNote);
    if (is_interrupted()) result_.gaps.emplace_back("the run was interrupted before its end");
    add_count_note(result_.statistics.total().suppressed,
                   "cases skipped because they would provoke a fault already found");

    add_count_note(unattributed_exit_count_, "workers lost outside the library, and replaced");
    return std::move(result_);
  }

  const CampaignOptions* options_;
  WorkerExecutor* executor_;
  double start_time_;
  TargetClass target_class_;
  FailureProcessor processor_;
  FuzzWorkerManager manager_;
  ProfileScheduler scheduler_;

  RunResult result_;
  std::string_view activity_;
  double fuzzing_start_seconds_ = 0, next_poll_time_ = 0, next_memory_check_time_ = 0;
  KernelTimeline timeline_;
  int unattributed_exit_count_ = 0;
};

}  // namespace

RunResult run_campaign(const CampaignOptions& options) {
  const double start = now();
  WorkerExecutor executor(options.worker);
  return Campaign(options, executor, start).run();
}

}  // namespace gemmfuzz
