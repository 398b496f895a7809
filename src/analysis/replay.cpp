#include "analysis/replay.h"

#include <fmt/format.h>

#include "model/case_line.h"
#include "model/keys.h"
#include "oracle/call_expectation.h"

namespace gemmfuzz {
namespace {

ReplayResult make_inconclusive_result(Verdict verdict, std::string reason) {
  verdict.detail = std::move(reason);
  return {std::move(verdict), ReplayStatus::inconclusive};
}

/// A library that reports no version, such as Netlib's, is not a release of one that does.
bool is_from_another_library(const TargetInfo& stored, const TargetInfo& current) {
  if (!stored.implementation.empty() && stored.implementation != current.implementation) return true;
  return !stored.target.empty() &&
         (stored.target != current.target || stored.version.empty() != current.version.empty());
}

/// Returns the entry's case with the thread count that its environment recorded in place of this machine's default.
TestCase apply_recorded_thread_count(const CorpusEntry& entry) {
  TestCase calls = entry.calls;
  const auto variable = entry.target_info.environment.find("OPENBLAS_NUM_THREADS");
  const std::int64_t thread_count =
      variable == entry.target_info.environment.end() ? 0 : std::strtoll(variable->second.c_str(), nullptr, 10);
  const Key& key = get_key<&Call::thread_count>();
  for (Call& call : calls) {
    if (key.applies(call) && key.accepts(thread_count) && call.thread_count == kDefaultThreadCount)
      call.thread_count = thread_count;
  }
  return calls;
}

/// A `pass` entry states that the library must run the call, whatever the contract lets it reject.
Verdict make_rejection_failure(Verdict verdict) {
  verdict.kind = VerdictKind::bad_status;
  verdict.expected = to_string(Status::success);
  verdict.actual = verdict.status == Status::success ? "no such routine" : to_string(verdict.status);
  verdict.detail = "the entry must pass, but its call is unsupported (" + verdict.detail + ")";
  return verdict;
}

}  // namespace

Verdict check_until_failure(Executor& executor, const CorpusEntry& entry) {
  const std::int64_t run_count = entry.get_required_run_count();
  if (entry.calls.size() > 1) executor.restart_worker();
  Verdict verdict = executor.check(entry.calls);
  for (std::int64_t run = 1; run < run_count && verdict.kind == VerdictKind::pass; ++run)
    verdict = executor.check(entry.calls);
  if (const TestCase recorded = apply_recorded_thread_count(entry);
      verdict.kind == VerdictKind::pass && recorded != entry.calls)
    return executor.check(recorded);
  return verdict;
}

std::string_view to_string(ReplayStatus status) {
  constexpr std::array<std::string_view, 5> kNames = {"passes", "fixed", "reproduced", "fails", "inconclusive"};
  return kNames[static_cast<std::size_t>(status)];
}

ReplayResult replay(Executor& executor, const CorpusEntry& entry) {
  Verdict verdict = check_until_failure(executor, entry);
  if (is_failure(verdict.kind))
    return {verdict, get_failure_signature(verdict) == get_failure_signature(entry.verdict) ? ReplayStatus::reproduced
                                                                                            : ReplayStatus::fails};
  if (entry.verdict.kind == VerdictKind::pass && verdict.kind == VerdictKind::unsupported && !verdict.is_inexpressible)
    return {make_rejection_failure(verdict), ReplayStatus::fails};
  if (verdict.kind != VerdictKind::pass) return {verdict, ReplayStatus::inconclusive};
  if (entry.input_data_hash && *entry.input_data_hash != compute_input_data_hash(entry.calls)) {
    verdict.kind = VerdictKind::skipped;
    return make_inconclusive_result(
        verdict, "the case no longer gives the data that core_hash records; if you edited the case, remove core_hash");
  }
  if (!is_failure(entry.verdict.kind) || is_from_another_library(entry.target_info, executor.target_info()))
    return {verdict, ReplayStatus::passes};
  if (entry.repeats == 0 && entry.runs > 0)
    return make_inconclusive_result(verdict, "it passes, but it never repeated when it was stored either");
  if (entry.verdict.algorithm != verdict.algorithm && !entry.verdict.algorithm.empty()) {
    TestCase explicit_case = entry.calls;
    explicit_case[entry.verdict.call] = set_explicit_algorithm(entry.failing_call(), entry.verdict.algorithm);
    const VerdictKind kind = executor.check(explicit_case).kind;
    if (kind != VerdictKind::pass) {
      return make_inconclusive_result(
          verdict, fmt::format("it passes with another algorithm; the recorded one ({}) {}", entry.verdict.algorithm,
                               is_failure(kind) ? "still fails" : "cannot be had"));
    }
  }
  return {verdict, ReplayStatus::fixed};
}

}  // namespace gemmfuzz
