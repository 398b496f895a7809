#pragma once

#include <vector>

#include "results/run_diff.h"
#include "results/run_result.h"

namespace gemmfuzz {

/// An unguided run, with the file of its cases' outcomes.
struct RecordedRun {
  RunResult result;
  fs::path outcomes;
};

/// Throws InputError unless both runs generated the same cases.
RunDiff compare_runs(const RecordedRun& old_run, const RecordedRun& new_run);

}  // namespace gemmfuzz
