#include "checker/case_timer.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "checker/call_execution.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/units.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

constexpr std::int64_t kMaxCopies = 1024;
constexpr std::int64_t kMinSamples = 7;

std::unique_ptr<GuardedBuffer> allocate_dedicated_block(Target& target, MemoryPool& pool, std::int64_t bytes) {
  bytes = round_up(bytes, target.pages().granule());
  if (bytes > pool.limit()) throw OutOfMemory("timing needs " + describe_bytes(bytes) + "; raise --memory");
  pool.trim(pool.limit() - bytes);
  return std::make_unique<GuardedBuffer>(target.pages(), bytes);
}

/// The oracle's data is periodic and often sparse, and a GPU runs faster on such data than on a user's.
bool holds_noise(OperandRole role) { return role <= OperandRole::d; }

CallExecution make_timed_execution(const Call& call, const TargetInfo& target_info) {
  CallExecution execution{call, {}, make_call_expectation(call, target_info)};
  for (OperandSpec& operand : execution.problem.operands) {
    operand.allowed.clear();
    if (holds_noise(operand.role)) operand.initial.clear();
  }
  return execution;
}

}  // namespace

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

CaseTimer::CaseTimer(Target& target, ExecutionContext& context, MemoryPool& pool, const TestCase& calls)
    : context_(&context), is_asynchronous_(target.target_info().is_gpu()) {
  std::vector<CallExecution> jobs;
  std::int64_t bytes = 0;
  for (const Call& call : calls) {
    for (const OperandSpec& operand :
         jobs.emplace_back(make_timed_execution(call, target.target_info())).problem.operands)
      bytes += block_bytes(operand.layout, call.guard, kDefaultAlignment);
  }
  const std::int64_t copies = std::min(ceil_div(2 * target.cache_bytes(), bytes), kMaxCopies);
  memory_ = allocate_dedicated_block(target, pool, copies * bytes);

  RegionTable table;
  std::byte* unused = memory_->begin();
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (CallExecution execution : jobs) {
      execution.add_regions(table, [&](const OperandLayout& layout) {
        const std::int64_t block = block_bytes(layout, execution.call.guard, kDefaultAlignment);
        return BufferPlacement{std::exchange(unused, unused + block) +
                               offset_in_block(layout, execution.call.guard, block)};
      });
      for (std::size_t index = 0; index < execution.problem.operands.size(); ++index) {
        table.regions[execution.first_regions[index]].has_canaries =
            holds_noise(execution.problem.operands[index].role);
      }
      operands_.push_back(execution.pointers());
    }
  }
  context.fill(table);
  for (const auto& [call, operands] : std::views::zip(calls, operands_))
    launches_.push_back(context.prepare(call, operands));

  constexpr double kWarmUpSeconds = 0.005;
  sample(1);
  const double start = now();
  do {
    sample(1);
  } while (now() - start < kWarmUpSeconds);
}

double CaseTimer::sample(std::int64_t runs) {
  // The GPU is delayed while the host enqueues. Otherwise the events of small calls would time the host.
  const double enqueue_delay = std::min(50e-6 + 1.5 * host_seconds_ * static_cast<double>(runs), 5e-3);
  // Without a cool-down a GPU reaches its power limit, and its clock then depends on what ran before.
  const double cool_down = 2 * seconds_ * static_cast<double>(runs);
  if (is_asynchronous_) context_->idle(std::max(enqueue_delay, cool_down));
  const double seconds = context_->time([&] {
    const double start = now();
    for (std::int64_t run = 0; run < runs; ++run) {
      for (const PreparedLaunch& launch : launches_) {
        if (launch(operands_[next_++ % operands_.size()]) != Status::success)
          throw EnvironmentError("a call that passed its check failed while it was timed");
      }
    }
    host_seconds_ = (now() - start) / static_cast<double>(runs);
  });
  return seconds_ = seconds / static_cast<double>(runs);
}

TimingResult CaseTimer::measure(std::int64_t runs) {
  // A sample must be long enough to hide the timer overhead, and short enough to fit in a GPU's queue.
  constexpr double kSampleSeconds = 1e-3;
  const auto runs_per_sample =
      static_cast<std::int64_t>(std::clamp(kSampleSeconds / std::max(seconds_, 1e-9), 1.0, 64.0));
  TimingResult timing;
  std::vector<double> host;
  for (std::int64_t count = std::clamp<std::int64_t>(ceil_div(runs, runs_per_sample), kMinSamples, 100'000); count > 0;
       --count) {
    timing.samples.push_back(sample(runs_per_sample));
    host.push_back(host_seconds_);
  }
  timing.host_seconds = compute_median(host);
  return timing;
}

double measure_bandwidth(Target& target, ExecutionContext& context, MemoryPool& pool) {
  const std::int64_t half =
      round_up(std::min(target.cache_bytes() * (target.target_info().is_gpu() ? 32 : 4), pool.limit() / 4), kMiB);
  const std::unique_ptr<GuardedBuffer> memory = allocate_dedicated_block(target, pool, 2 * half);
  std::vector<double> samples;
  for (std::int64_t count = 0; count < kMinSamples; ++count) {
    // The direction alternates, so that both halves have been written.
    std::byte* const from = memory->begin() + count % 2 * half;
    std::byte* const to = memory->begin() + (count + 1) % 2 * half;
    samples.push_back(context.time([&] { context.copy(to, from, static_cast<std::size_t>(half)); }));
  }
  return 2 * static_cast<double>(half) / std::ranges::min(samples);
}

}  // namespace gemmfuzz
