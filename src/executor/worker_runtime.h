#pragma once

#include <functional>
#include <memory>

#include "checker/case_checker.h"
#include "executor/message_channel.h"
#include "executor/thread_record.h"
#include "executor/worker_config.h"
#include "support/shared_memory.h"

namespace gemmfuzz {

/// The state of a worker process: its target, memory pool and channel to the supervisor.
class WorkerRuntime {
 public:
  /// Opens the target, sends its TargetInfo to the supervisor, and runs `serve`. Reports any exception, and exits.
  [[noreturn]] static void run(const std::function<void(WorkerRuntime&)>& serve);

  /// Runs `work`. An exception is reported to the supervisor and terminates the process.
  void guard(const std::function<void()>& work);

  /// Creates the checker for `thread_index`, whose deadlines the supervisor monitors. `timeout_scale` multiplies the
  /// size-dependent part of each timeout.
  std::unique_ptr<CaseChecker> open_checker(std::size_t thread_index, double timeout_scale = 1);
  /// If `message` is a trim request, trims the memory pool and returns true.
  [[nodiscard]] bool handle_trim_request(const Json& message) const;

  /// Waits for the supervisor's next message, and exits if the channel is closed.
  Json receive();

  MessageChannel channel{FileDescriptor(kChannelDescriptor)};
  SharedMemory<ThreadRecordTable> records{FileDescriptor(kRecordTableDescriptor)};
  WorkerConfig setup;
  std::unique_ptr<Target> target;
  std::unique_ptr<MemoryPool> pool;
};

}  // namespace gemmfuzz
