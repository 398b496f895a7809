#include "analysis/fault_isolation.h"

#include <algorithm>

#include "model/case_line.h"
#include "model/layout.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

/// Returns the first candidate that is fatal in isolation. Stores the earlier results in `nonfatal_results`.
std::optional<Failure> retry_alone(Executor& executor, const WorkerExitSnapshot& snapshot,
                                   std::vector<RerunResult>& nonfatal_results) {
  nonfatal_results.clear();
  for (const WorkerExitSnapshot::Thread& thread : snapshot.threads) {
    if (!thread.is_candidate) continue;
    for (const auto& [case_index, calls] : thread.cases) {
      const Verdict verdict = executor.check(calls);
      if (is_fatal(verdict.kind)) return Failure{calls, verdict, print(thread.history), 0, case_index};
      nonfatal_results.push_back({{case_index, calls}, verdict});
    }
  }
  return std::nullopt;
}

/// A race may fault in one run of hundreds.
std::optional<Failure> retry_until_deadline(Executor& executor, const WorkerExitSnapshot& snapshot) {
  constexpr int kMaxPasses = 500;
  const double deadline = executor.get_time() + (executor.target_info().is_gpu() ? 8 : 1);
  std::vector<RerunResult> nonfatal_results;
  for (int pass = 0; pass < kMaxPasses && executor.get_time() < deadline; ++pass) {
    if (std::optional<Failure> failure = retry_alone(executor, snapshot, nonfatal_results)) return failure;
  }
  return std::nullopt;
}

TestCase get_calls_in_flight(const WorkerExitSnapshot::Thread& thread) {
  TestCase calls;
  for (const IndexedCase& indexed_case : thread.cases) append_all(calls, indexed_case.calls);
  return calls;
}

std::optional<Failure> retry_by_thread(Executor& executor, const WorkerExitSnapshot& snapshot) {
  for (const WorkerExitSnapshot::Thread& thread : snapshot.threads) {
    if (!thread.is_candidate) continue;
    TestCase calls = thread.history;
    std::erase_if(calls, is_giant);
    append_all(calls, get_calls_in_flight(thread));
    const Verdict verdict = executor.check(calls);
    if (is_fatal(verdict.kind)) return Failure{calls, verdict, {}, 0, thread.cases.back().number};
  }
  return std::nullopt;
}

std::optional<Failure> concatenate_candidates(const WorkerExitSnapshot& snapshot) {
  Failure failure{{}, snapshot.ending, {}};
  for (const WorkerExitSnapshot::Thread& thread : snapshot.threads) {
    if (!thread.is_candidate) continue;
    append_all(failure.calls, get_calls_in_flight(thread));
    failure.position = thread.cases.back().number;
  }
  if (failure.calls.empty()) return std::nullopt;
  failure.calls.resize(std::min(failure.calls.size(), kMaxSequenceLength));
  failure.verdict.call = failure.calls.size() - 1;
  return failure;
}

}  // namespace

FaultIsolationResult isolate_fault(Executor& executor, const WorkerExitSnapshot& snapshot) {
  FaultIsolationResult isolation;
  if (is_fatal(snapshot.ending.kind)) {
    executor.restart_worker();
    const bool has_timed_out = snapshot.ending.kind == VerdictKind::hang;
    std::vector<RerunResult> nonfatal_results;
    isolation.failure = retry_alone(executor, snapshot, nonfatal_results);
    if (!isolation.failure) isolation.failure = retry_by_thread(executor, snapshot);
    if (!isolation.failure && has_timed_out) isolation.rerun_results = std::move(nonfatal_results);
    if (!isolation.failure && !has_timed_out) isolation.failure = retry_until_deadline(executor, snapshot);
    isolation.has_repeated = isolation.failure.has_value();
    if (!isolation.failure) isolation.failure = concatenate_candidates(snapshot);
  }
  for (const WorkerExitSnapshot::Thread& thread : snapshot.threads) {
    if (thread.is_candidate && !isolation.rerun_results.empty()) continue;
    std::ranges::copy_if(thread.cases, std::back_inserter(isolation.requeued_cases),
                         [&](const IndexedCase& indexed_case) {
                           return !isolation.failure || indexed_case.number != isolation.failure->position;
                         });
  }
  return isolation;
}

}  // namespace gemmfuzz
