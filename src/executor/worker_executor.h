#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <variant>

#include "checker/case_timer.h"
#include "executor/executor.h"
#include "executor/worker_handle.h"
#include "support/clock.h"

namespace gemmfuzz {

/// Checks one case at a time in an isolated worker, and replaces the worker after an abnormal termination.
class WorkerExecutor final : public Executor {
 public:
  explicit WorkerExecutor(WorkerConfig config) : config_(std::move(config)) {}

  WorkerExecutor(const WorkerExecutor&) = delete;
  WorkerExecutor& operator=(const WorkerExecutor&) = delete;
  ~WorkerExecutor() override;

  const TargetInfo& target_info() override;

  /// Returns the configuration, with the memory limit that the first worker chose.
  const WorkerConfig& setup();

  Verdict check_with_timeout(const TestCase& calls, double timeout_scale) override;

  std::string resolve_algorithm(const Call& call) override;
  TestCase resolve_algorithm_seeds(TestCase calls) override;

  /// `calls` must have passed its check. Consecutive requests for the same case reuse its buffers.
  TimingResult time(const TestCase& calls, std::int64_t run_count);
  /// Returns the bytes read and written per second by a large copy. Throws EnvironmentError.
  double bandwidth();

  /// Sets a `callback` that runs once per request, and every 20 ms while the response is pending.
  void set_poll_callback(std::function<void()> callback) { poll_callback_ = std::move(callback); }
  /// Starts standby workers until there are `count`, so that they have opened the target before they are needed.
  void start_workers(std::size_t count);
  void restart_worker() override;
  [[nodiscard]] double get_time() const override { return now(); }

  /// Returns the host memory usage of the active and standby workers.
  [[nodiscard]] std::int64_t host_bytes() const;
  /// Trims the worker's memory pool to 1/64 of its limit, so that another worker can use the memory.
  void rest();
  /// Kills all workers except one unused one, if there has been no request for 10 seconds.
  void release_if_idle();

 private:
  WorkerHandle& acquire_worker();
  void recycle_worker();
  /// Returns the worker's response, or the verdict for its abnormal termination.
  std::variant<Json, Verdict> send_request(const Json& request);

  WorkerConfig config_;
  std::optional<TargetInfo> target_info_;
  std::unique_ptr<WorkerHandle> worker_;
  std::deque<std::unique_ptr<WorkerHandle>> standby_workers_, killed_workers_;
  std::size_t replacement_count_ = 0;
  bool is_used_ = false;
  double last_request_time_ = 0;
  std::function<void()> poll_callback_ = [] {};
};

}  // namespace gemmfuzz
