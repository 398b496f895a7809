#pragma once

// Benchmark input and output shared by `bench`, `compare` and `fuzz`.

#include "bench/regimes.h"
#include "cli/options.h"
#include "report/report.h"

namespace gemmfuzz {

/// Returns the regimes in `options.regimes`, or all if it is empty, filtered by `--only`. Throws InputError.
std::vector<ShapeRegime> select_regimes(const CliOptions& options);
std::vector<BenchmarkCase> collect_cases(const std::vector<ShapeRegime>& regimes);

/// Reads the benchmark result at `path`, which is a JSON file or a report directory. Throws InputError.
Json read_bench_result(const fs::path& path);
bool is_bench_result(const fs::path& path);
void save_bench_result(const Json& results, const fs::path& directory);

}  // namespace gemmfuzz
