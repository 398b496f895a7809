#include "executor/worker_runtime.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <ranges>

#include "backends/registry.h"
#include "executor/json.h"
#include "model/timeout.h"
#include "support/clock.h"
#include "support/errors.h"

namespace gemmfuzz {
namespace {

void record_operands(ThreadRecord& record, std::span<const CaseChecker::PreparedCase> prepared_cases) {
  record.operand_count = 0;
  for (const CaseChecker::PreparedCase& prepared_case : prepared_cases) {
    for (const CallExecution& execution : prepared_case.jobs) {
      for (const auto& [operand, address] : std::views::zip(execution.problem.operands, execution.addresses)) {
        if (record.operand_count == record.operands.size()) return;
        const auto start = std::bit_cast<std::int64_t>(address);
        OperandRange& range = record.operands[record.operand_count++] = {
            {}, start, start + operand.layout.bytes(), get_size(operand.layout.type)};
        to_string(operand.role, execution.call).copy(range.name.data(), range.name.size() - 1);
      }
    }
  }
}

void detach_from_signals() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The supervisor decides when to stop. Termination by a signal meant for it would be classified as a crash.
  for (const int signal_number : {SIGINT, SIGTERM}) (void)std::signal(signal_number, SIG_IGN);
  // Crashes are frequent, and a core dump of a CUDA process takes seconds and gigabytes. A limit of 1 also disables
  // piped core dumps.
  const rlimit no_core{1, 1};
  setrlimit(RLIMIT_CORE, &no_core);
}

}  // namespace

void WorkerRuntime::run(const std::function<void(WorkerRuntime&)>& serve) {
  detach_from_signals();
  WorkerRuntime worker;
  install_crash_handlers(worker.records->crash);
  worker.guard([&] {
    worker.setup = worker.receive().get<WorkerConfig>();
    worker.target = open_target(worker.setup.target);
    const TargetInfo& target_info = worker.target->target_info();
    // Less than half, to leave memory for handles, workspaces and a second worker's context.
    if (worker.setup.memory == 0) worker.setup.memory = target_info.free_memory * 2 / 5;
    if (worker.setup.timeout == 0) worker.setup.timeout = default_base_seconds(target_info);
    worker.pool = std::make_unique<MemoryPool>(worker.target->pages(), worker.setup.memory);
    worker.channel.send({{"facts", target_info}, {"memory", worker.setup.memory}});
    serve(worker);
  });
  _exit(0);
}

void WorkerRuntime::guard(const std::function<void()>& work) {
  try {
    work();
    return;
  } catch (const DeviceFault& fault) {
    channel.send({{"device_fault", fault.what()},
                  {"error_name", fault.error_name},
                  {"kernels", fault.last_answer.kernels},
                  {"algorithm", fault.last_answer.algorithm}});
  } catch (const InputError& error) {
    channel.send({{"input_error", error.what()}});
  } catch (const std::exception& error) {
    channel.send({{"machine_error", error.what()}});
  }
  _exit(1);
}

std::unique_ptr<CaseChecker> WorkerRuntime::open_checker(std::size_t thread_index, double timeout_scale) {
  ThreadRecord& record = records->threads[thread_index];
  auto checker = std::make_unique<CaseChecker>(
      *target, *pool, OracleOptions{setup.is_dense, false},
      [this, &record, timeout_scale](std::span<const TestCase> cases) {
        if (!cases.empty())
          record.timeout_seconds = setup.timeout + timeout_scale * seconds_for_work(cases, target->target_info());
        record.deadline = cases.empty() ? 0 : now() + record.timeout_seconds;
      });
  if (!target->target_info().is_gpu())
    checker->set_placement_observer([&record](std::span<const CaseChecker::PreparedCase> prepared_cases) {
      record_operands(record, prepared_cases);
    });
  return checker;
}

bool WorkerRuntime::handle_trim_request(const Json& message) const {
  if (message.contains("trim")) pool->trim(message.at("trim"));
  return message.contains("trim");
}

Json WorkerRuntime::receive() {
  for (;;) {
    if (std::optional<Json> message = channel.receive(60)) return std::move(*message);
    if (channel.is_closed()) _exit(0);
  }
}

}  // namespace gemmfuzz
