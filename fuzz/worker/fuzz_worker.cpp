#include "fuzz/worker/fuzz_worker.h"

#include <sys/resource.h>

#include <thread>

#include "fuzz/worker/fuzz_thread.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// cuBLAS never unloads a kernel, so only replacing the worker frees that memory.
void wait_for_memory_limit(const WorkerRuntime& worker, const SharedCampaignState& state) {
  const std::int64_t operand_bytes = worker.target->target_info().is_gpu() ? 0 : worker.setup.memory;
  const std::int64_t limit = worker.setup.host_memory;
  rusage usage{};
  // With less than half of `limit`, a worker would be replaced soon after it started.
  while (usage.ru_maxrss * kKiB <= std::max(limit - state.external_memory_bytes, limit / 2) + operand_bytes) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    getrusage(RUSAGE_SELF, &usage);
  }
}

}  // namespace

void run_fuzz_worker(WorkerRuntime& worker) {
  const auto context = std::make_unique<FuzzWorkerContext>(worker, worker.receive().get<FuzzWorkerConfig>());
  ConfigMailbox& mailbox = context->mailbox;
  mailbox.post(context->initial_config);
  worker.records->thread_count = context->initial_config.thread_count;
  for (std::size_t thread_index = 0; thread_index < worker.records->active().size(); ++thread_index)
    std::thread([&, thread_index] { worker.guard([&] { run_fuzz_thread(*context, thread_index); }); }).detach();
  std::thread([&, standby_config = mailbox.get_config()] {
    context->opened.wait();
    mailbox.wait_for_change(standby_config);
    wait_for_memory_limit(worker, *context->state);
    mailbox.close();
    context->stopped.wait();
    worker.channel.send({{kMemoryLimitReached, true}});
  }).detach();
  // Errors are handled here, so that nothing the threads use is destroyed before the process ends.
  worker.guard([&] {
    for (;;) {
      const Json message = worker.receive();
      if (!worker.handle_trim_request(message)) mailbox.post(message.get<FuzzWorkerConfig>());
    }
  });
}

}  // namespace gemmfuzz
