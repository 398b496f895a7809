#include "checker/case_checker.h"

#include <fmt/format.h>

#include <bit>
#include <chrono>

#include "model/emulation.h"
#include "model/known_hangs.h"
#include "support/integer_math.h"
#include "support/ranges.h"
#include "support/units.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

/// Cases are batched up to this size, so that one thread does not hold the whole pool.
constexpr std::int64_t kMaxBatchBytes = 256 * kMiB;

/// An emulated call runs exclusively unless this many of it fit in the emulation workspace limit.
constexpr std::int64_t kConcurrentEmulationCount = 16;
constexpr const char* kKnownToHang = "this call is known to hang a GPU, so it is never issued";

}  // namespace

CaseChecker::CaseChecker(Target& target, MemoryPool& pool, OracleOptions options, WatchdogCallback watchdog)
    : target_info_(&target.target_info()),
      pool_(&pool),
      options_(options),
      watchdog_(std::move(watchdog)),
      context_(target.create_context()) {
  context_->set_launch_filter([this](const Call& call, const std::string& algorithm) {
    return suppresses_all_ || is_known_to_hang(call, algorithm) || launch_filter_(call, algorithm);
  });
}

std::string CaseChecker::resolve_algorithm(const Call& call) {
  suppresses_all_ = true;
  const Verdict verdict = check({call});
  suppresses_all_ = false;
  return verdict.algorithm;
}

CaseChecker::PreparedCase CaseChecker::plan(const TestCase& calls) const {
  PreparedCase plan;
  const auto skip = [](std::string reason) { return PreparedCase{{}, {}, 0, skipped_verdict(std::move(reason))}; };
  for (const Call& call : calls) {
    const bool will_be_suppressed = suppresses_all_ && call.op == Op::lt && call.heuristic != kImplicitHeuristic;
    if (!will_be_suppressed && is_known_to_hang(call)) return skip(kKnownToHang);
    const ContractResult contract = evaluate_contract(call, *target_info_);
    if (contract.expected_outcome == ExpectedOutcome::undefined) return skip(std::string(contract.reason));
    const Call valid = get_valid_call(call, contract);
    if (std::string limit = find_exceeded_limit(valid, options_); !limit.empty()) return skip(std::move(limit));
    const std::int64_t emulation_bytes = bound_unlimited_emulation_bytes(valid, *target_info_);
    const std::int64_t emulation_limit = get_emulation_workspace_limit(target_info_->free_memory);
    if (emulation_bytes > emulation_limit) {
      return skip(fmt::format("FP64 emulation may allocate {}, and its limit is {}", describe_bytes(emulation_bytes),
                              describe_bytes(emulation_limit)));
    }
    plan.memory.is_exclusive |= emulation_bytes > emulation_limit / kConcurrentEmulationCount;
    plan.jobs.push_back({call, contract, make_call_expectation(valid, *target_info_, options_), {}, {}, {}});
    if (call.twice) {
      plan.jobs.push_back(plan.jobs.back());
      plan.jobs.back().is_repeat = true;
    }
    plan.memory.is_alone |= is_giant(valid);
    // A CBLAS has one thread count for the whole process.
    plan.memory.is_exclusive |= target_info_->is_blas_only && call.thread_count != 1;
  }
  for (const CallExecution& execution : plan.jobs) {
    for (const OperandSpec& operand : execution.problem.operands)
      plan.memory.buffers.push_back({operand.layout, execution.call.guard});
  }
  // Exact-size blocks may fit where reusable ones do not.
  plan.memory.is_alone = plan.memory.is_alone || pool_->bytes_for(plan.memory) > pool_->limit();
  plan.bytes = pool_->bytes_for(plan.memory);
  if (plan.bytes <= pool_->limit()) return plan;
  return skip(fmt::format("needs {} of memory and the limit is {}; raise --memory", describe_bytes(plan.bytes),
                          describe_bytes(pool_->limit())));
}

void CaseChecker::set_verdict(PreparedCase& plan, const VerificationContext& verification) const {
  std::size_t call = 0;
  for (std::size_t index = 0; index < plan.jobs.size(); ++index) {
    const CallExecution& execution = plan.jobs[index];
    if (index > 0 && !execution.is_repeat) ++call;
    Verdict verdict = evaluate_verdict(execution, verification);
    verdict.call = call;
    if (execution.result.was_suppressed && is_known_to_hang(execution.call, execution.result.algorithm))
      verdict.detail = kKnownToHang;
    if (execution.is_repeat && verdict.kind == VerdictKind::pass && verdict.status == Status::success &&
        compute_digest(execution, verification) != compute_digest(plan.jobs[index - 1], verification)) {
      verdict.kind = VerdictKind::nondeterministic;
      verdict.detail = "two runs on the same data and stream gave different bits";
      verdict.expected = "the same bits";
      verdict.actual = "other bits";
    }
    // The verdict of a sequence is that of its first failure, or else of its last call that was checked.
    if (index == 0 || verdict.kind == VerdictKind::pass || is_failure(verdict.kind)) plan.verdict = std::move(verdict);
    if (!is_failure(plan.verdict.kind)) continue;
    plan.needs_confirmation =
        is_wrong_value(plan.verdict.kind) && execution.problem.assumes_exact_partial_sums &&
        !exceeds_proven_bound(
            execution, make_call_expectation(execution.call, *target_info_, {options_.is_dense, true}), verification);
    return;
  }
}

void CaseChecker::run(std::span<PreparedCase> plans, std::span<const TestCase> cases,
                      const std::function<void()>& overlapped_work) {
  MemoryRequest memory;
  for (const PreparedCase& plan : plans) {
    append_all(memory.buffers, plan.memory.buffers);
    memory.is_alone |= plan.memory.is_alone;
    memory.is_exclusive |= plan.memory.is_exclusive;
  }
  if (memory.buffers.empty()) return;
  try {
    stages_.enter(PipelineStage::memory);
    const auto lease = pool_->acquire(memory);
    stages_.enter(PipelineStage::filling);
    table_.clear();
    std::size_t next_block = 0;
    for (PreparedCase& plan : plans) {
      for (CallExecution& execution : plan.jobs)
        execution.add_regions(table_, [&](const OperandLayout& layout) {
          return place(layout, execution.call.guard, lease->block(next_block++));
        });
    }
    placement_observer_(plans);
    watchdog_(cases);
    context_->fill(table_);
    stages_.enter(PipelineStage::calling);
    for (PreparedCase& plan : plans) {
      for (CallExecution& execution : plan.jobs)
        execution.result = context_->issue(execution.call, execution.pointers());
    }
    stages_.enter(PipelineStage::filling);
    context_->enqueue_verification();
    if (overlapped_work) overlapped_work();
    stages_.enter(PipelineStage::waiting);
    const std::vector<VerificationResult> verification_results = context_->verify(table_);
    stages_.enter(PipelineStage::judging);
    for (PreparedCase& plan : plans) set_verdict(plan, {context_.get(), &table_, verification_results});
    stages_.enter(PipelineStage::memory);
  } catch (DeviceFault& fault) {
    if (!plans.back().jobs.empty()) fault.last_answer = plans.back().jobs.back().result;
    throw;
  } catch (const OutOfMemory& error) {
    for (PreparedCase& plan : plans)
      plan.verdict =
          skipped_verdict(fmt::format("needs {} of memory, but {}", describe_bytes(plan.bytes), error.what()));
  }
  watchdog_({});
}

/// Provably exact data is sparse, so several seeds are tried, each with its terms at different k indices.
bool CaseChecker::reproduces_on_exact_data(const TestCase& calls, Verdict& unconfirmed) {
  constexpr std::int64_t kSeeds = 128;

  TestCase provable = calls;
  provable[unconfirmed.call].data = DataPattern::exact;
  for (std::int64_t seed = 0; seed < kSeeds; ++seed) {
    provable[unconfirmed.call].seed = seed;
    PreparedCase attempt = plan(provable);
    run({&attempt, 1}, {&provable, 1});
    if (!is_wrong_value(attempt.verdict.kind) || attempt.needs_confirmation) continue;
    unconfirmed.detail += fmt::format("; proven with data=exact seed={}", seed);
    return true;
  }
  return false;
}

Verdict CaseChecker::check(const TestCase& calls) {
  PreparedCase prepared = plan(calls);
  return check({&calls, 1}, {&prepared, 1}, {}).front();
}

std::vector<Verdict> CaseChecker::check(std::span<const TestCase> cases, std::span<PreparedCase> plans,
                                        const std::function<void()>& overlapped_work) {
  for (std::size_t first = 0; first < plans.size();) {
    std::size_t end = first + 1;
    for (std::int64_t bytes = plans[first].bytes; end < plans.size(); ++end) {
      bytes += plans[end].bytes;
      if (bytes > std::min(kMaxBatchBytes, pool_->limit()) || plans[first].memory.is_alone ||
          plans[end].memory.is_alone)
        break;
    }
    run(plans.subspan(first, end - first), cases.subspan(first, end - first),
        end == plans.size() ? overlapped_work : nullptr);
    first = end;
  }
  stages_.enter(PipelineStage::judging);
  std::vector<Verdict> verdicts;
  verdicts.reserve(plans.size());
  for (PreparedCase& plan : plans) {
    if (plan.needs_confirmation && !reproduces_on_exact_data(cases[verdicts.size()], plan.verdict)) {
      plan.verdict.kind = VerdictKind::pass;
      plan.verdict.is_vacuous = true;
      plan.verdict.detail = "inexact on dense data, but within the rounding bound, and right on provably exact data";
    }
    verdicts.push_back(std::move(plan.verdict));
  }
  return verdicts;
}

}  // namespace gemmfuzz
