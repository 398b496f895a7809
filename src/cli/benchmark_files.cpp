#include "cli/benchmark_files.h"

#include "bench/regressions.h"
#include "report/report_directory.h"
#include "report/result_json.h"
#include "support/errors.h"
#include "support/ranges.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr const char* kBenchFile = "bench.json";

}  // namespace

std::vector<ShapeRegime> select_regimes(const CliOptions& options) {
  std::vector<ShapeRegime> all =
      read_regimes(options.regimes_file.empty() ? get_bundled_path("regimes.toml") : options.regimes_file,
                   options.worker.target.name);
  const Filter filter = parse_filter(options.plan.only);
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (ShapeRegime& regime : all) {
    std::erase_if(regime.cases,
                  [&](const BenchmarkCase& benchmark_case) { return !filter.matches(benchmark_case.calls.back()); });
    names.emplace_back(regime.name);
  }
  std::vector<ShapeRegime> selected;
  for (const std::string& name : options.regimes) {
    const auto found =
        std::ranges::find_if(all, [&](const ShapeRegime& regime) { return equals_normalized(regime.name, name); });
    if (found == all.end()) throw InputError("there is no regime " + quote_text(name) + ": " + suggest(name, names));
    selected.push_back(*found);
  }
  return options.regimes.empty() ? all : selected;
}

std::vector<BenchmarkCase> collect_cases(const std::vector<ShapeRegime>& regimes) {
  std::vector<BenchmarkCase> cases;
  for (const ShapeRegime& regime : regimes) append_all(cases, regime.cases);
  return cases;
}

bool is_bench_result(const fs::path& path) {
  return equals_normalized(path.extension().string(), ".json") || fs::exists(path / kBenchFile);
}

Json read_bench_result(const fs::path& path) {
  Json results = read_json(fs::is_directory(path) ? path / kBenchFile : path);
  try {
    for (const auto& [name, measured] : parse_measurements(results)) (void)parse_benchmark_case(name);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
  return results;
}

void save_bench_result(const Json& results, const fs::path& directory) {
  write_file(directory / kBenchFile, print(results));
}

}  // namespace gemmfuzz
