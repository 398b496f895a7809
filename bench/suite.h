#pragma once

#include "bench/benchmark_runner.h"
#include "bench/regimes.h"
#include "executor/json.h"

namespace gemmfuzz {

struct SuiteResult {
  Json results;  ///< In Google Benchmark's format.
  bool has_new_failure = false, is_listing = false;
};

/// Runs `cases` under Google Benchmark with `flags`. Prints as the flags specify, unless `is_quiet`. Throws InputError.
SuiteResult run_suite(BenchmarkRunner& runner, const std::vector<BenchmarkCase>& cases, std::vector<std::string> flags,
                      bool is_quiet);

}  // namespace gemmfuzz
