#include "bench/self/baseline_runner.h"

#include "bench/self/dense_baseline.h"
#include "bench/self/unchecked_baseline.h"
#include "executor/worker_handle.h"
#include "fuzz/worker/call_log.h"
#include "model/case_line.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/signal_handler.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

FillVerifyTiming time_fill_and_verify(WorkerRuntime& worker, const Call& call) {
  const std::unique_ptr<ExecutionContext> context = worker.target->create_context();
  CallExecution job{call, {}, make_call_expectation(call, worker.target->target_info())};
  MemoryRequest request{.is_alone = true};
  for (const OperandSpec& operand : job.problem.operands) request.buffers.push_back({operand.layout, call.guard});
  if (worker.pool->bytes_for(request) > worker.pool->limit()) throw EnvironmentError("the case needs more --memory");
  const auto lease = worker.pool->acquire(request);
  RegionTable table;
  std::size_t next_block = 0;
  job.add_regions(table,
                  [&](const OperandLayout& layout) { return place(layout, call.guard, lease->block(next_block++)); });

  FillVerifyTiming timing;
  for (const BufferRegion& region : table.regions)
    timing.bytes += static_cast<double>(region.element_count() * region.element_bytes());
  // The first round loads the kernels and touches the pages.
  for (int round = 0; round < 2; ++round) {
    timing.fill_seconds = context->time([&] { context->fill(table); });
    context->issue(call, job.pointers());
    timing.verify_seconds = context->time([&] { context->verify(table); });
  }
  return timing;
}

}  // namespace

BaselineRunner::BaselineRunner(WorkerConfig config, int thread_count) : config_(std::move(config)) {
  config_.target.thread_count = thread_count;
  config_.target.has_kernel_tracing = false;
}

Json BaselineRunner::send_request(const Json& request) const {
  WorkerHandle worker(config_, "baseline");
  (void)worker.target_info();
  worker.send(request);
  while (!worker.ending()) {
    if (std::optional<Json> response = worker.receive(0.1)) return std::move(*response);
    if (is_interrupted()) throw Interrupted();
  }
  throw EnvironmentError("the worker was lost: " + worker.ending().value_or(Verdict()).detail);
}

Throughput BaselineRunner::measure_unchecked(const std::string& call_log) const {
  return send_request({{"bare", call_log}}).get<Throughput>();
}

Throughput BaselineRunner::measure_dense(const std::string& call_log, double seconds) const {
  return send_request({{"conventional", call_log}, {"seconds", seconds}}).get<Throughput>();
}

FillVerifyTiming BaselineRunner::measure_fill_verify(const Call& call) const {
  return send_request({{"sweep", print(call)}}).get<FillVerifyTiming>();
}

void run_baseline_worker(WorkerRuntime& worker) {
  const Json request = worker.receive();
  if (request.contains("sweep")) {
    worker.channel.send(time_fill_and_verify(worker, parse_case(request.at("sweep").get<std::string>()).front()));
  } else if (request.contains("bare")) {
    worker.channel.send(run_unchecked_calls(worker, read_call_log(request.at("bare"))));
  } else {
    worker.channel.send(run_dense_baseline(worker, read_call_log(request.at("conventional")), request.at("seconds")));
  }
}

}  // namespace gemmfuzz
