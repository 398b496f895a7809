#pragma once

#include <string>
#include <vector>

#include "executor/json.h"
#include "model/target_info.h"

namespace gemmfuzz {

/// Passes `flags` to Google Benchmark, and returns whether they only request a list. Throws InputError.
bool apply_benchmark_flags(std::vector<std::string> flags);

/// Runs the registered benchmarks, and returns the results in Google Benchmark's format. Prints as the flags specify,
/// unless `is_quiet`. `bandwidth` is the memory bandwidth in bytes per second. Throws InputError.
Json run_benchmarks(const TargetInfo& target_info, double bandwidth, bool is_quiet);

}  // namespace gemmfuzz
