#include "bench/self/unchecked_baseline.h"

#include <atomic>
#include <barrier>
#include <thread>

#include "model/contract.h"
#include "support/clock.h"
#include "support/integer_math.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

/// Allocates a buffer filled with copies of `word`.
std::unique_ptr<GuardedBuffer> make_filled_buffer(Target& target, ExecutionContext& context, std::int64_t bytes,
                                                  std::uint64_t word) {
  auto block = std::make_unique<GuardedBuffer>(target.pages(), round_up(bytes, target.pages().granule()));
  context.copy(block->begin(), &word, sizeof word);
  for (std::int64_t filled_bytes = sizeof word; filled_bytes < block->size(); filled_bytes *= 2)
    context.copy(block->begin() + filled_bytes, block->begin(),
                 static_cast<std::size_t>(std::min(filled_bytes, block->size() - filled_bytes)));
  return block;
}

/// The results are never read, so all calls share one buffer for their inputs and one for their outputs.
class SharedOperands {
 public:
  SharedOperands(Target& target, ExecutionContext& context, std::span<const Call> calls) {
    constexpr std::uint64_t kNormalInEveryType = 0x3F3F3F3F3F3F3F3F;
    std::int64_t bytes = 0;
    std::int64_t pointer_count = 1;
    for (const Call& call : calls) {
      for (std::int64_t group = 0; group < std::min<std::int64_t>(call.groups, 2); ++group)
        bytes = std::max(bytes, largest_operand_bytes(get_group(call, group)));
      if (uses_pointer_arrays(call))
        pointer_count = std::max(pointer_count, get_layout(call, OperandRole::array_a).extent);
    }
    for (std::size_t index = 0; index < data_.size(); ++index) {
      data_[index] = make_filled_buffer(target, context, bytes + kMiB, kNormalInEveryType);
      arrays_[index] = make_filled_buffer(target, context, pointer_count * get_size(DataType::address),
                                          std::bit_cast<std::uint64_t>(data_[index]->begin()));
    }
  }

  /// The pointers have the same alignment as when `call` was checked, so that the library selects the same kernels.
  [[nodiscard]] OperandPointers get_pointers(const Call& call) const {
    OperandPointers pointers;
    for (std::size_t index = 0; index < kRoleCount; ++index) {
      const auto role = static_cast<OperandRole>(index);
      if (!has_operand(call, role)) continue;
      const OperandLayout layout = get_layout(call, role);
      const std::int64_t shift = offset_in_block(layout, call.guard, block_bytes(layout, call.guard, kKiB)) % kKiB;
      pointers[role] = layout.type == DataType::address ? arrays_[role == OperandRole::array_d ? 1 : 0]->begin()
                                                        : data_[is_output(call, role) ? 1 : 0]->begin() + shift;
    }
    set_aliased_pointers(pointers, call);
    return pointers;
  }

 private:
  std::array<std::unique_ptr<GuardedBuffer>, 2> data_, arrays_;
};

}  // namespace

Throughput run_unchecked_calls(WorkerRuntime& worker, std::span<const Call> calls) {
  const std::unique_ptr<ExecutionContext> setup_context = worker.target->create_context();
  const SharedOperands operands(*worker.target, *setup_context, calls);
  Throughput throughput{.calls = std::ssize(calls)};
  std::vector<OperandPointers> pointers;
  for (const Call& call : calls) {
    pointers.push_back(operands.get_pointers(call));
    if (get_problem_size(call).has_output()) throughput.multiply_add_count += count_multiply_adds(call);
  }
  const std::byte* const sync_address = operands.get_pointers({})[OperandRole::a];

  std::atomic<std::size_t> next = 0;
  std::barrier barrier(worker.setup.target.thread_count + 1);
  const auto run_thread = [&] {
    constexpr std::size_t kCallsPerChunk = 16;
    const std::unique_ptr<ExecutionContext> context = worker.target->create_context();
    barrier.arrive_and_wait();
    for (std::size_t first = 0; (first = next.fetch_add(kCallsPerChunk)) < calls.size();) {
      for (std::size_t index = first; index < std::min(first + kCallsPerChunk, calls.size()); ++index) {
        for (int run = calls[index].twice ? 2 : 1; run > 0; --run) context->issue(calls[index], pointers[index]);
      }
    }
    std::byte sync_byte{};
    context->copy(&sync_byte, sync_address, 1);
    barrier.arrive_and_wait();
  };
  std::vector<std::jthread> threads(static_cast<std::size_t>(worker.setup.target.thread_count));
  for (std::jthread& thread : threads) thread = std::jthread([&] { worker.guard(run_thread); });
  barrier.arrive_and_wait();
  const double start = now();
  barrier.arrive_and_wait();
  throughput.seconds = now() - start;
  return throughput;
}

}  // namespace gemmfuzz
