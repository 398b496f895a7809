#pragma once

#include <optional>
#include <variant>

#include "executor/message_channel.h"
#include "executor/thread_record.h"
#include "executor/worker_config.h"
#include "model/target_info.h"
#include "model/verdict.h"
#include "support/child_process.h"
#include "support/progress_clock.h"
#include "support/shared_memory.h"

namespace gemmfuzz {

/// The supervisor's side of one worker process. The supervisor itself never loads a library or touches a GPU.
class WorkerHandle {
 public:
  /// Starts the worker, without waiting for it to open its target.
  WorkerHandle(const WorkerConfig& config, const std::string& role, int extra_descriptor = -1);

  /// Waits until the target is open. Throws EnvironmentError or InputError with the worker's reason.
  const TargetInfo& target_info();
  [[nodiscard]] bool is_open() const { return target_info_.has_value(); }
  /// Returns the worker's operand memory limit in bytes.
  [[nodiscard]] std::int64_t memory() const { return memory_; }

  [[nodiscard]] std::int64_t host_bytes() const { return process_.host_bytes(); }

  /// Kills the worker without waiting. The destructor waits for the exit, which is slow on a GPU.
  void send_sigkill() { process_.send_sigkill(); }

  /// Kills the worker and waits. Throws EnvironmentError if it does not exit.
  void kill_and_wait();

  void send(const Json& message) { channel_.send(message); }

  /// Waits up to `seconds` for a message. If the worker crashes, faults or exceeds a deadline instead, it is killed and
  /// `ending` returns the verdict. Throws the EnvironmentError or InputError that the worker reports.
  std::optional<Json> receive(double seconds);
  [[nodiscard]] const std::optional<Verdict>& ending() const { return exit_verdict_; }

  [[nodiscard]] const ThreadRecordTable& records() const { return *records_; }

 private:
  WorkerHandle(const WorkerConfig& config, const std::string& role, int extra_descriptor,
               std::array<FileDescriptor, 2> sockets);
  void terminate_with_verdict(Verdict verdict);
  [[nodiscard]] Verdict classify_exit_status(int status) const;
  void check_deadlines();

  SharedMemory<ThreadRecordTable> records_;
  ChildProcess process_;
  MessageChannel channel_;
  std::optional<TargetInfo> target_info_;
  std::int64_t memory_ = 0;
  std::optional<Verdict> exit_verdict_;
  bool is_fuzzing_;
  std::optional<ProgressClock> grace_clock_;  ///< Starts when an exceeded deadline is detected.
};

}  // namespace gemmfuzz
