#pragma once

#include "report/report.h"
#include "results/benchmark_case.h"
#include "results/benchmark_results.h"

namespace gemmfuzz {

/// `results` is in Google Benchmark's JSON format, and becomes `Report::data`.
Report make_benchmark_report(const Json& results);
Report make_cliff_report(const std::vector<PerformanceCliff>& cliffs, std::int64_t shape_count,
                         const TargetInfo& target_info);
/// Adds the slowdowns in `changes` to `report`. They set its exit status only if that is still `success`.
void add_speed_changes(Report& report, const std::vector<TimingComparison>& changes);
/// Describes the library and device of `results`, which is in Google Benchmark's JSON format.
std::string describe_context(const Json& results);

}  // namespace gemmfuzz
