#include "analysis/reproduce.h"

#include "model/case_line.h"
#include "model/layout.h"
#include "support/errors.h"

namespace gemmfuzz {
namespace {

void add_runs(Executor& executor, ReproductionResult& result, std::int64_t run_count) {
  constexpr double kRerunTimeoutSeconds = 10;
  const double start = executor.get_time();
  for (std::int64_t run = 0; run < run_count && executor.get_time() - start < kRerunTimeoutSeconds; ++run) {
    if (result.calls.size() > 1) executor.restart_worker();
    Verdict verdict = executor.check(result.calls);
    ++result.runs;
    if (get_failure_signature(verdict) == get_failure_signature(result.verdict) && result.repeats++ == 0)
      result.verdict = std::move(verdict);
  }
}

/// Throws EnvironmentError if minimal calls also fail with `fatal_kind`, which indicates a broken environment.
void require_responsive_target(Executor& executor, VerdictKind fatal_kind) {
  const auto is_fatal_case = [&](const char* line) { return executor.check(parse_case(line)).kind == fatal_kind; };
  if (is_fatal_case("gemm type=f64 m=2 n=2 k=2") && is_fatal_case("gemv type=f32 m=2 n=2")) {
    throw EnvironmentError(executor.target_info().device +
                           " has stopped answering: even the smallest calls hang or fault");
  }
}

/// Runs `failure` after increasingly long suffixes of `history`. Earlier calls that fail are removed.
ReproductionResult replay_history(Executor& executor, TestCase history, const Failure& failure) {
  constexpr int kMaxRemovals = 8;
  history.insert(history.end(), failure.calls.begin(),
                 failure.calls.begin() + static_cast<std::ptrdiff_t>(failure.verdict.call) + 1);
  const FailureSignature signature = get_failure_signature(failure.verdict);
  for (std::ptrdiff_t length = 2; length / 4 < std::ssize(history) && history.size() > 1; length *= 4) {
    TestCase recent(history.end() - std::min(length, std::ssize(history)), history.end());
    for (int removals = 0; removals < kMaxRemovals && recent.size() > 1; ++removals) {
      executor.restart_worker();
      const Verdict verdict = executor.check(recent);
      if (!is_failure(verdict.kind)) break;
      if (verdict.call + 1 == recent.size() && get_failure_signature(verdict) == signature)
        return {recent, verdict, 1, 1};
      if (verdict.call + 1 == recent.size()) break;
      recent.erase(recent.begin() + static_cast<std::ptrdiff_t>(verdict.call));
    }
  }
  return {};
}

}  // namespace

ReproductionResult measure_failure_rate(Executor& executor, const TestCase& calls, const Verdict& verdict,
                                        std::int64_t run_count) {
  ReproductionResult result{calls, verdict};
  executor.restart_worker();
  add_runs(executor, result, run_count);
  return result;
}

ReproductionResult confirm_failure(Executor& executor, const Failure& failure) {
  constexpr std::int64_t kFlakinessRunCount = 4;
  constexpr std::int64_t kFailureRateRunCount = 100;
  Verdict single_call_verdict = failure.verdict;
  single_call_verdict.call = 0;
  const Call& call = failure.calls[failure.verdict.call];
  // A worker exit does not identify the call of a sequence that caused it.
  constexpr std::size_t kMaxIsolatedCallCount = 8;
  if (is_fatal(single_call_verdict.kind) && failure.calls.size() > 1 && failure.calls.size() <= kMaxIsolatedCallCount) {
    for (const Call& earlier : std::span(failure.calls).first(failure.verdict.call)) {
      if (ReproductionResult earlier_result = measure_failure_rate(executor, {earlier}, single_call_verdict, 1);
          earlier_result.repeats > 0)
        return earlier_result;
    }
  }
  ReproductionResult isolated = measure_failure_rate(executor, {call}, single_call_verdict, 1);
  const bool fails_on_first_run = isolated.repeats > 0;
  if (fails_on_first_run &&
      (single_call_verdict.kind == VerdictKind::hang || single_call_verdict.kind == VerdictKind::device_fault))
    require_responsive_target(executor, single_call_verdict.kind);
  if (is_fatal(single_call_verdict.kind) && fails_on_first_run) return isolated;
  add_runs(executor, isolated, is_fatal(single_call_verdict.kind) ? 1 : kFlakinessRunCount);
  if (isolated.repeats == isolated.runs) return isolated;
  // Each fatal failure costs a worker restart, so its rate is measured only if it is rare.
  if (!is_fatal(single_call_verdict.kind) || (isolated.repeats == 0 && single_call_verdict.kind != VerdictKind::hang))
    add_runs(executor, isolated, kFailureRateRunCount);

  if (!fails_on_first_run && isolated.repeats == isolated.runs - 1) {
    // The call fails only after an earlier execution of itself.
    if (ReproductionResult doubled = measure_failure_rate(executor, {call, call}, single_call_verdict, 1);
        doubled.repeats > 0)
      return doubled;
  }
  if (isolated.repeats > 0) return isolated;
  if (failure.calls.size() > 1) {
    if (ReproductionResult full_case = measure_failure_rate(executor, failure.calls, failure.verdict, 1);
        full_case.repeats > 0)
      return full_case;
  }
  // Calls that span 2 GiB or more would not fit in memory together, so one is tried only if it is the last of the
  // history.
  TestCase history = failure.history.empty() ? TestCase() : parse_case(failure.history);
  const TestCase last_giant_call = !history.empty() && is_giant(history.back()) ? TestCase{history.back()} : TestCase();
  std::erase_if(history, is_giant);
  for (const TestCase& earlier : {history, last_giant_call}) {
    if (ReproductionResult after = replay_history(executor, earlier, failure); after.repeats > 0) return after;
  }
  return {failure.calls, failure.verdict, 0, isolated.runs};
}

}  // namespace gemmfuzz
