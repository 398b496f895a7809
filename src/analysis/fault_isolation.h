#pragma once

#include <optional>
#include <vector>

#include "analysis/failure.h"
#include "executor/executor.h"
#include "executor/thread_record.h"

namespace gemmfuzz {

/// A worker's abnormal termination, and the cases that its threads had in flight. A device fault is reported by the
/// first thread to check for errors. A timeout is reported for the thread with the earliest deadline, which may only
/// have been waiting for another.
struct WorkerExitSnapshot {
  struct Thread {
    std::vector<IndexedCase> cases;
    TestCase history;   ///< The calls that preceded `cases`.
    bool is_candidate;  ///< The library was executing `cases` at the exit.
  };
  Verdict ending;
  std::vector<Thread> threads;
};

struct RerunResult {
  IndexedCase candidate;
  Verdict verdict;
};

struct FaultIsolationResult {
  std::optional<Failure> failure;  ///< Empty if the exit is not attributed to the library.
  bool has_repeated = false;
  std::vector<IndexedCase> requeued_cases;  ///< Cases to requeue.
  /// The isolated reruns of the candidates of an unreproduced timeout. They are not requeued, since together they might
  /// time out again.
  std::vector<RerunResult> rerun_results;
};

/// Reruns each candidate case alone until one is fatal, then each thread's calls together, and then, except after a
/// timeout, each candidate repeatedly. If nothing reproduces the fault, the failure holds all the candidates.
FaultIsolationResult isolate_fault(Executor& executor, const WorkerExitSnapshot& snapshot);

}  // namespace gemmfuzz
