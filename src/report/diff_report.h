#pragma once

#include "report/report.h"
#include "results/run_diff.h"

namespace gemmfuzz {

Report make_report(const RunDiff& differences, const RunResult& old_run, const RunResult& new_run);

}  // namespace gemmfuzz
