#pragma once

#include <latch>

#include "executor/worker_runtime.h"
#include "fuzz/feedback/mutation_queue.h"
#include "fuzz/worker/campaign_state.h"
#include "fuzz/worker/config_mailbox.h"

namespace gemmfuzz {

/// The state that the threads of one fuzz worker share.
struct FuzzWorkerContext {
  FuzzWorkerContext(WorkerRuntime& runtime, const FuzzWorkerConfig& first)
      : worker(&runtime), initial_config(first), opened(first.thread_count), stopped(first.thread_count) {}

  WorkerRuntime* worker;
  FuzzWorkerConfig initial_config;
  SharedMemory<SharedCampaignState> state{FileDescriptor(kExtraDescriptor)};
  ConfigMailbox mailbox;
  LoadedKernelSet loaded;
  std::latch opened, stopped;  ///< Each thread counts both down once.
};

/// Creates an execution context, and generates and checks cases on it until the mailbox closes.
[[noreturn]] void run_fuzz_thread(FuzzWorkerContext& context, std::size_t index);

}  // namespace gemmfuzz
