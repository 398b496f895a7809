#pragma once

#include <map>

#include "bench/benchmark_runner.h"
#include "bench/regimes.h"
#include "executor/json.h"
#include "results/benchmark_results.h"

namespace gemmfuzz {

inline constexpr double kDefaultThreshold = 0.05;

/// The timings of one case over its repetitions, from a result in Google Benchmark's format.
struct TimingSamples {
  std::vector<double> seconds;
  double spread = 0, samples = 0;
  std::string error_message;
};
/// Returns the timings by benchmark name. Throws InputError.
std::map<std::string, TimingSamples> parse_measurements(const Json& results);

/// Compares the cases that both results have. A slowdown exceeds `threshold`, a fraction of the old time, and is
/// statistically significant after correction for the case count.
std::vector<TimingComparison> compare_speed(const Json& old_results, const Json& new_results, double threshold);
/// Times the slowdowns again in new workers, and clears those that do not persist, since system load can only add time.
void retime_slowdowns(std::vector<TimingComparison>& changes, BenchmarkRunner& runner, double threshold);
/// Like `compare_speed`, but alternates between the two runners, so that drift over time affects both.
std::vector<TimingComparison> interleave(BenchmarkRunner& old_runner, BenchmarkRunner& new_runner,
                                         const std::vector<BenchmarkCase>& cases, double threshold);

}  // namespace gemmfuzz
