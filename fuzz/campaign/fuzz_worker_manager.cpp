#include "fuzz/campaign/fuzz_worker_manager.h"

#include <algorithm>

#include "support/clock.h"
#include "support/ranges.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

/// A worker that exits sooner has hit a frequent fault, which would terminate its replacement too.
constexpr double kMinWorkerUptimeSeconds = 2;

}  // namespace

RunStatistics FuzzWorkerManager::statistics() const {
  RunStatistics sum = supervisor_statistics_;
  for (const SharedCampaignState::ThreadState& thread : get_thread_states()) sum += thread.statistics;
  return sum;
}

std::unique_ptr<WorkerHandle> FuzzWorkerManager::start_worker() const {
  auto worker = std::make_unique<WorkerHandle>(worker_config_, "fuzz", state_.descriptor());
  FuzzWorkerConfig idle_config = config_;
  idle_config.epoch = -1;
  idle_config.requeued_cases.clear();
  worker->send(idle_config);
  return worker;
}

void FuzzWorkerManager::prepare() {
  if (worker_) return;
  worker_ = standby_ ? std::move(standby_) : start_worker();
  pause();
}

/// Creating a GPU's execution contexts takes over a second. Only a large GPU has the memory to do it in advance.
void FuzzWorkerManager::start_standby_worker() {
  const TargetInfo& target_info = worker_->target_info();
  if (!standby_ && target_info.is_gpu() && target_info.free_memory >= 40 * kGiB &&
      now() - worker_start_time_ > kMinWorkerUptimeSeconds / 2)
    standby_ = start_worker();
}

void FuzzWorkerManager::send_config() {
  worker_->send(config_);
  config_.requeued_cases.clear();
}

void FuzzWorkerManager::resume(const std::vector<DedupRule>& dedup_rules) {
  prepare();
  const bool is_new_worker = !worker_->is_open();
  (void)worker_->target_info();
  if (is_new_worker) worker_start_time_ = now();
  state_->reserved_case_count = statistics().total().checked;
  config_.epoch = ++state_->epoch;
  config_.dedup_rules = dedup_rules;
  send_config();
}

void FuzzWorkerManager::update(const std::vector<DedupRule>& dedup_rules) {
  if (!is_running() || (dedup_rules == config_.dedup_rules && !has_requeued_cases())) return;
  config_.dedup_rules = dedup_rules;
  send_config();
}

void FuzzWorkerManager::pause() { state_->epoch = config_.epoch + 1; }

void FuzzWorkerManager::trim_memory_pool() {
  if (worker_) worker_->send({{"trim", worker_config_.memory / 12}});
}

void FuzzWorkerManager::set_external_memory_usage(std::int64_t host_bytes) {
  state_->external_memory_bytes = host_bytes + (standby_ ? standby_->host_bytes() : 0);
}

void FuzzWorkerManager::requeue_cases(const std::vector<IndexedCase>& cases) {
  if (config_.plan.is_guided) return append_all(config_.requeued_cases, cases);
  config_.requeued_cases.clear();
  const std::int64_t end = state_->next_case_index;
  for (std::int64_t shard_case_index = std::max(first_incomplete_index_, end - CompletionMap::kCapacity);
       shard_case_index < end; ++shard_case_index) {
    if (!state_->completed.is_complete(shard_case_index)) config_.requeued_cases.push_back({shard_case_index, {}});
  }
  first_incomplete_index_ = config_.requeued_cases.empty() ? end : config_.requeued_cases.front().number;
}

bool FuzzWorkerManager::is_working() const {
  return worker_ &&
         std::ranges::any_of(get_thread_states(), [](const auto& thread) { return thread.is_working.load(); });
}

std::optional<Failure> FuzzWorkerManager::receive(double seconds) {
  if (!worker_ || !worker_->is_open()) return std::nullopt;
  if (is_running()) start_standby_worker();
  const std::optional<Json> message = worker_->receive(seconds);
  if (worker_->ending()) handle_worker_exit();
  if (!message) return std::nullopt;
  if (!message->contains(kMemoryLimitReached)) {
    // A failure has an outcome only once it has arrived here.
    state_->completed.mark_complete(message->at("position"));
    return message->get<Failure>();
  }
  const bool was_running = is_running();
  worker_->send_sigkill();
  recycled_worker_ = std::move(worker_);
  requeue_cases({});
  if (was_running) resume(config_.dedup_rules);
  return std::nullopt;
}

WorkerExitSnapshot FuzzWorkerManager::capture_exit_snapshot() {
  const Verdict ending = worker_->ending().value_or(Verdict());
  // The worker's threads must have stopped before their records are read.
  worker_->kill_and_wait();
  WorkerExitSnapshot snapshot{ending, {}};
  for (const ThreadRecord& thread : worker_->records().active()) {
    const std::vector<IndexedCase> cases = thread.in_flight();
    if (cases.empty()) continue;
    snapshot.threads.push_back({cases, thread.get_history_before(cases.front().number), thread.deadline != 0});
  }
  return snapshot;
}

bool FuzzWorkerManager::can_resume_after(const WorkerExitSnapshot& snapshot) const {
  // In an unguided or case-limited run, the cases in flight need their outcomes first.
  if (!config_.plan.is_guided || config_.max_checked_cases != kNoLimit) return false;
  const auto has_large_case = [&](const WorkerExitSnapshot::Thread& thread) {
    return std::ranges::any_of(
        thread.cases, [&](const IndexedCase& indexed_case) { return is_large(indexed_case.calls, worker_->memory()); });
  };
  return is_running() && !has_exit_snapshot() && snapshot.ending.kind != VerdictKind::hang &&
         now() - worker_start_time_ > kMinWorkerUptimeSeconds && std::ranges::none_of(snapshot.threads, has_large_case);
}

void FuzzWorkerManager::handle_worker_exit() {
  WorkerExitSnapshot snapshot = capture_exit_snapshot();
  const bool can_resume = can_resume_after(snapshot);
  snapshots_.push_back(std::move(snapshot));
  worker_.reset();
  for (SharedCampaignState::ThreadState& thread : get_thread_states()) thread.is_working = false;
  pause();
  if (can_resume) resume(config_.dedup_rules);
}

std::optional<WorkerExitSnapshot> FuzzWorkerManager::pop_exit_snapshot() {
  if (snapshots_.empty()) return std::nullopt;
  WorkerExitSnapshot oldest = std::move(snapshots_.front());
  snapshots_.pop_front();
  return oldest;
}

}  // namespace gemmfuzz
