#pragma once

#include "analysis/failure.h"
#include "executor/executor.h"

namespace gemmfuzz {

/// The case that reproduces a failure, if any does, and its failure rate (`repeats` of `runs`).
struct ReproductionResult {
  TestCase calls;
  Verdict verdict;
  std::int64_t repeats = 0, runs = 0;
};

/// Runs `calls` in a new worker up to `run_count` times, and counts the runs with the signature of `verdict`. A
/// sequence gets a new worker for every run.
ReproductionResult measure_failure_rate(Executor& executor, const TestCase& calls, const Verdict& verdict,
                                        std::int64_t run_count);

/// Runs the failing call alone, then its entire case, then the case after its thread's history.
ReproductionResult confirm_failure(Executor& executor, const Failure& failure);

}  // namespace gemmfuzz
