#include "fuzz/worker/fuzz_thread.h"

#include <algorithm>
#include <ranges>
#include <thread>

#include "fuzz/generator/case_generator.h"
#include "fuzz/worker/call_log.h"
#include "model/case_line.h"
#include "results/outcome_file.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

/// Adds 1 unless the counter has reached its limit, and returns the old value.
std::optional<std::int64_t> try_increment(std::atomic<std::int64_t>& counter, std::int64_t limit) {
  std::int64_t value = counter;
  while (value < limit && !counter.compare_exchange_weak(value, value + 1)) {
  }
  return value < limit ? std::optional(value) : std::nullopt;
}

/// A handle that an earlier call corrupted keeps failing, long after that call has left the thread's history.
bool may_indicate_corrupt_handle(const TestCase& calls, const Verdict& verdict) {
  return verdict.status == Status::internal_error && calls[verdict.call].op != Op::lt;
}

class FuzzThread {
 public:
  FuzzThread(FuzzWorkerContext& context, std::size_t index)
      : worker_(context.worker),
        state_(&*context.state),
        mailbox_(&context.mailbox),
        loaded_(&context.loaded),
        index_(index),
        thread_state_(&state_->threads[index]),
        config_(std::make_shared<const FuzzWorkerConfig>(context.initial_config)),
        target_class_(get_target_class(worker_->target->target_info())),
        generator_(target_class_, config_->plan),
        mutation_queue_(parse_profile(config_->plan.profile)),
        outcomes_(config_->outcome_path),
        call_log_(config_->call_log_path),
        // On a GPU, each thread's work may wait for that of all the others.
        checker_(worker_->open_checker(index, target_class_ == TargetClass::gpu ? config_->thread_count : 1)) {
    checker_->set_launch_filter([this](const Call& call, const std::string& algorithm) {
      const DedupRule* const suppression = find_suppression(suppressions_, call, algorithm);
      if (suppression != nullptr) send_sample(*suppression, call);
      return suppression != nullptr;
    });
  }

  /// Returns when the mailbox closes.
  void run() {
    while (refresh_config()) {
      // A standby worker shares its thread states with the active worker, and must not modify them.
      if (!is_epoch_current()) {
        mailbox_->wait_for_change(config_);
        continue;
      }
      // Set before the epoch is read again, so that the supervisor cannot miss a batch that is just starting.
      thread_state_->is_working = true;
      const bool has_worked = is_epoch_current() && !worker_->records->is_timeout_pending && run_batches();
      checker_->stages().enter(PipelineStage::idle);
      if (has_worked) thread_state_->stage_seconds = checker_->stages().seconds();
      thread_state_->is_working = false;
      if (!has_worked) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

 private:
  /// Cases that are checked together, with their expected results.
  struct CaseBatch {
    Profile profile;
    bool has_queued_mutations = false;
    std::size_t attempt_count = 0;  ///< Includes attempts that gave no case or a suppressed one.
    std::vector<IndexedCase> indexed_cases;
    std::vector<TestCase> cases;
    std::vector<CaseChecker::PreparedCase> prepared_cases;
  };

  /// Returns false once the mailbox is closed.
  bool refresh_config() {
    std::shared_ptr<const FuzzWorkerConfig> latest = mailbox_->get_config();
    if (!latest) return false;
    if (latest != config_) suppressions_ = get_suppressions(latest->dedup_rules);
    config_ = std::move(latest);
    return true;
  }

  [[nodiscard]] bool is_epoch_current() const { return config_->epoch == state_->epoch; }

  /// Small cases share one fill and one verification, since on a GPU the launches are most of their cost.
  [[nodiscard]] std::size_t get_batch_size(Profile profile) const {
    constexpr std::size_t kCaseBatchSize = 8;
    if (!config_->plan.is_guided) return target_class_ == TargetClass::gpu ? kCaseBatchSize : 1;
    // Giant cases run one at a time; a second thread prepares the next.
    if (profile == Profile::giant) return index_ < 2 ? 1 : 0;
    const bool is_low_cost =
        profile == Profile::small || profile == Profile::invalid || mutation_queue_.has_pending(profile);
    return target_class_ == TargetClass::gpu && is_low_cost ? kCaseBatchSize : 1;
  }

  TestCase generate_case(std::int64_t case_index, CaseBatch& batch) {
    const Profile profile = batch.profile;
    if (!config_->plan.is_guided) return generator_.draw_case(case_index);
    if (const std::optional<Call> parent = mutation_queue_.take(profile)) {
      batch.has_queued_mutations = true;
      if (const std::optional<Call> child = generator_.follow_up(*parent, profile, case_index)) return {*child};
    }
    const auto choose_seed = [&](RandomSource& source) { return state_->coverage.pick(profile, source); };
    if (const std::optional<Call> child = generator_.mutate(choose_seed, profile, case_index)) return {*child};
    return generator_.draw_case(case_index, profile);
  }

  /// The returned case has its index within the shard; the generator takes the campaign-wide index.
  std::optional<IndexedCase> take_next_case(CaseBatch& batch) {
    if (!try_increment(state_->reserved_case_count, config_->max_checked_cases)) return std::nullopt;
    if (std::optional<IndexedCase> requeued_cases = mailbox_->pop_requeued_case()) {
      if (requeued_cases->calls.empty())
        requeued_cases->calls = generate_case(config_->plan.get_case_index(requeued_cases->number), batch);
      return requeued_cases;
    }
    if (const auto shard_case_index = try_increment(state_->next_case_index, config_->max_generated_cases)) {
      return IndexedCase{*shard_case_index, generate_case(config_->plan.get_case_index(*shard_case_index), batch)};
    }
    --state_->reserved_case_count;
    return std::nullopt;
  }

  /// Sends `call` to the supervisor's sampler, unless a case of the same finding is waiting there.
  void send_sample(const DedupRule& suppression, const Call& call) {
    // A rule without a failure signature is temporary, and has no finding yet.
    if (!is_failure(suppression.signature.kind)) return;
    std::atomic<bool>& is_pending = state_->has_pending_sample[suppression.finding];
    if (is_pending || is_invalid_or_empty(call) || is_pending.exchange(true)) return;
    worker_->channel.send(
        Failure{.calls = {call}, .verdict = suppressed_verdict(), .suppressed_by = suppression.finding});
  }

  /// Moves each suppressed call to a placement that does not fault. Returns false if some call has none.
  bool avoid_known_faults(TestCase& calls) {
    for (Call& call : calls) {
      const DedupRule* const suppression = find_suppression(suppressions_, call);
      if (suppression == nullptr) continue;
      send_sample(*suppression, call);
      const std::optional<Call> moved = find_unsuppressed_placement(suppressions_, call);
      if (!moved) return false;
      call = *moved;
    }
    return true;
  }

  CaseBatch prepare_batch() {
    checker_->stages().enter(PipelineStage::drawing);
    CaseBatch batch{state_->profile};
    for (; batch.attempt_count < get_batch_size(batch.profile); ++batch.attempt_count) {
      std::optional<IndexedCase> next = take_next_case(batch);
      if (!next) break;
      if (next->calls.empty() || !avoid_known_faults(next->calls)) {
        record_outcome(*next, suppressed_verdict(), batch);
      } else {
        batch.cases.push_back(next->calls);
        batch.indexed_cases.push_back(std::move(*next));
      }
    }
    checker_->stages().enter(PipelineStage::oracle);
    for (const TestCase& calls : batch.cases) batch.prepared_cases.push_back(checker_->plan(calls));
    return batch;
  }

  /// Returns false if no case was left to generate.
  bool run_batches() {
    std::optional<CaseBatch> next = prepare_batch();
    const bool has_generated = next->attempt_count > 0;
    while (next) {
      CaseBatch batch = std::move(*next);
      next.reset();
      // The next batch is prepared while the GPU works. A worker exit would lose it, which an unguided run must avoid.
      const bool looks_ahead = config_->plan.is_guided && batch.attempt_count > 1;
      check_batch(batch, [&] {
        if (looks_ahead && refresh_config() && is_epoch_current() && !worker_->records->is_timeout_pending &&
            state_->profile == batch.profile)
          next = prepare_batch();
      });
    }
    return has_generated;
  }

  void check_batch(CaseBatch& batch, const std::function<void()>& overlapped_work) {
    thread_state_->profile = batch.profile;
    const std::vector<TestCase>& cases = batch.cases;
    ThreadRecord& record = worker_->records->threads[index_];
    record.begin(batch.indexed_cases);
    std::vector<Verdict> verdicts = checker_->check(cases, batch.prepared_cases, overlapped_work);
    for (const auto& [calls, verdict] : std::views::zip(cases, verdicts)) recheck_after_stale_error(calls, verdict);
    for (const auto& [indexed_case, verdict] : std::views::zip(batch.indexed_cases, verdicts))
      record_outcome(indexed_case, verdict, batch);
    record.end();
    if (call_log_.is_open()) log_passing_calls(cases, verdicts);
    if (std::ranges::contains(std::views::zip_transform(may_indicate_corrupt_handle, cases, verdicts), true))
      checker_->get_context().recreate_handle();
  }

  void log_passing_calls(std::span<const TestCase> cases, std::span<const Verdict> verdicts) const {
    std::vector<Call> passing;
    for (const auto& [calls, verdict] : std::views::zip(cases, verdicts)) {
      if (verdict.kind == VerdictKind::pass) append_all(passing, calls);
    }
    call_log_.append(passing);
  }

  /// Rechecks `calls` if the CUDA last error may come from an earlier failure, so that it is not reported twice.
  void recheck_after_stale_error(const TestCase& calls, Verdict& verdict) {
    if (!may_set_cuda_last_error(verdict.status)) return;
    if (may_hold_error_) verdict = checker_->check(calls);
    may_hold_error_ = may_set_cuda_last_error(verdict.status);
  }

  void record_outcome(const IndexedCase& indexed_case, const Verdict& verdict, const CaseBatch& batch) {
    constexpr std::int64_t kFailedSearchWeight = 16;
    const auto& [shard_case_index, calls] = indexed_case;
    const GenerationConfig& generation_config = config_->plan;
    const Profile profile = generation_config.is_guided
                                ? batch.profile
                                : generator_.select_profile(generation_config.get_case_index(shard_case_index));
    std::atomic<std::int64_t>& consecutive_unchecked_counts =
        state_->consecutive_unchecked_counts[static_cast<std::size_t>(profile)];
    if (!is_checked(verdict.kind)) {
      --state_->reserved_case_count;
      consecutive_unchecked_counts += calls.empty() ? kFailedSearchWeight : 1;
    } else if (consecutive_unchecked_counts != 0) {
      consecutive_unchecked_counts = 0;
    }
    if (calls.empty()) return state_->completed.mark_complete(shard_case_index);

    const bool has_new_kernel = state_->coverage.count_kernels(verdict);
    const bool has_loaded = loaded_->add(verdict);
    if (generation_config.is_guided && verdict.kind == VerdictKind::pass && calls.size() == 1) {
      state_->coverage.observe(calls[0], verdict, profile);
      // Queued mutations queue no further ones, or a thread might never generate a new case.
      if (has_loaded && !batch.has_queued_mutations) mutation_queue_.add(calls[0], verdict, profile, has_new_kernel);
    }
    std::optional<std::size_t> finding;
    if (const DedupRule* rule =
            is_failure(verdict.kind) ? find_dedup_rule(config_->dedup_rules, calls, verdict) : nullptr) {
      finding = rule->finding;
      ++state_->hits[rule->finding];
    }
    outcomes_.record(shard_case_index, {verdict.kind, finding});
    thread_state_->statistics.count(calls, verdict, profile);
    if (is_failure(verdict.kind) && !finding) {
      worker_->channel.send(Failure{calls, verdict,
                                    print(worker_->records->threads[index_].get_history_before(shard_case_index)), 0,
                                    shard_case_index});
    } else {
      state_->completed.mark_complete(shard_case_index);
    }
  }

  WorkerRuntime* worker_;
  SharedCampaignState* state_;
  ConfigMailbox* mailbox_;
  LoadedKernelSet* loaded_;
  std::size_t index_;
  SharedCampaignState::ThreadState* thread_state_;
  std::shared_ptr<const FuzzWorkerConfig> config_;
  TargetClass target_class_;
  CaseGenerator generator_;
  MutationQueue mutation_queue_;
  std::vector<DedupRule> suppressions_;
  bool may_hold_error_ = false;
  OutcomeFile outcomes_;
  CallLog call_log_;
  std::unique_ptr<CaseChecker> checker_;
};

}  // namespace

void run_fuzz_thread(FuzzWorkerContext& context, std::size_t index) {
  FuzzThread thread(context, index);
  context.opened.count_down();
  thread.run();
  context.stopped.count_down();
  // Destroying the execution context takes longer than being killed with it.
  for (;;) pause();
}

}  // namespace gemmfuzz
