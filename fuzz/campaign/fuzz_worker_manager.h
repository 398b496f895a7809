#pragma once

#include <deque>
#include <memory>
#include <span>

#include "analysis/fault_isolation.h"
#include "executor/worker_handle.h"
#include "fuzz/worker/campaign_state.h"
#include "fuzz/worker/worker_protocol.h"

namespace gemmfuzz {

/// Starts, pauses and replaces the fuzz worker. One worker is active at a time, and the shared state outlives each.
class FuzzWorkerManager {
 public:
  FuzzWorkerManager(WorkerConfig worker_config, FuzzWorkerConfig config)
      : worker_config_(std::move(worker_config)), config_(std::move(config)) {
    worker_config_.target.thread_count = config_.thread_count;
  }

  [[nodiscard]] SharedCampaignState& state() const { return *state_; }
  [[nodiscard]] std::size_t get_thread_count() const { return static_cast<std::size_t>(config_.thread_count); }
  [[nodiscard]] std::span<SharedCampaignState::ThreadState> get_thread_states() const {
    return std::span(state_->threads).first(get_thread_count());
  }
  [[nodiscard]] RunStatistics statistics() const;
  /// Counts a case that was checked outside the fuzzing threads.
  void count(const TestCase& calls, const Verdict& verdict, Profile profile) {
    supervisor_statistics_.count(calls, verdict, profile);
  }

  /// Starts a worker if there is none. Does not wait for it to create its execution contexts.
  void prepare();
  /// Resumes the fuzzing threads, which run the requeued cases first.
  void resume(const std::vector<DedupRule>& dedup_rules);
  /// Sends changed `dedup_rules` and any requeued cases to a running worker.
  void update(const std::vector<DedupRule>& dedup_rules);
  /// The threads finish their current case batch and start no other.
  void pause();
  /// Frees most of the worker's memory, for another worker to use.
  void trim_memory_pool();
  /// Other workers use `host_bytes` of host memory, which lowers the fuzz worker's limit by that amount.
  void set_external_memory_usage(std::int64_t host_bytes);
  /// Queues `cases` for the next worker. An unguided run queues every case index without an outcome instead.
  void requeue_cases(const std::vector<IndexedCase>& cases);

  [[nodiscard]] bool is_running() const { return config_.epoch == state_->epoch && worker_ != nullptr; }
  [[nodiscard]] bool is_working() const;
  [[nodiscard]] bool has_exit_snapshot() const { return !snapshots_.empty(); }
  [[nodiscard]] bool has_requeued_cases() const { return !config_.requeued_cases.empty(); }
  /// Waits up to `seconds` for a failure that matches no deduplication rule. Replaces a worker that has reached its
  /// memory limit. Also replaces one that has exited, if fuzzing can safely continue before fault isolation; otherwise
  /// pauses.
  std::optional<Failure> receive(double seconds);
  /// Removes and returns the oldest snapshot of an exited worker's cases in flight.
  std::optional<WorkerExitSnapshot> pop_exit_snapshot();

 private:
  [[nodiscard]] std::unique_ptr<WorkerHandle> start_worker() const;
  void send_config();
  void start_standby_worker();
  [[nodiscard]] WorkerExitSnapshot capture_exit_snapshot();
  [[nodiscard]] bool can_resume_after(const WorkerExitSnapshot& snapshot) const;
  void handle_worker_exit();

  WorkerConfig worker_config_;
  FuzzWorkerConfig config_;
  SharedMemory<SharedCampaignState> state_;
  RunStatistics supervisor_statistics_;
  std::unique_ptr<WorkerHandle> worker_, standby_, recycled_worker_;
  double worker_start_time_ = 0;
  std::int64_t first_incomplete_index_ = 0;
  std::deque<WorkerExitSnapshot> snapshots_;
};

}  // namespace gemmfuzz
