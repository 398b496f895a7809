#include <fmt/format.h>

#include <cmath>
#include <set>

#include "bench/cliffs.h"
#include "bench/self/self_suite.h"
#include "bench/suite.h"
#include "cli/benchmark_files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "model/case_line.h"
#include "report/benchmark_report.h"
#include "report/report_directory.h"
#include "report/result_json.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
namespace {

ExitStatus list_regimes(const CliOptions& options) {
  Json list = Json::array();
  for (const ShapeRegime& regime : select_regimes(options)) {
    list.push_back({{"name", regime.name}, {"about", regime.about}, {"cases", regime.cases.size()}});
    if (!options.json_output) fmt::print("{:<14} {:>3} cases  {}\n", regime.name, regime.cases.size(), regime.about);
  }
  if (options.json_output) fmt::print("{}", print(Json{{"regimes", list}}));
  return ExitStatus::success;
}

/// Searches the `given` cases for performance cliffs, or generated shapes until the deadline if `given` is empty.
ExitStatus search_cliffs(const CliOptions& options, BenchmarkRunner& runner, const std::vector<BenchmarkCase>& given) {
  constexpr double kSearchSeconds = 60;
  const TargetInfo target_info = runner.target_info();
  const bool is_timed = given.empty() || !std::isinf(options.limits.seconds);
  const double deadline = now() + (std::isinf(options.limits.seconds) ? kSearchSeconds : options.limits.seconds);
  const TimingFunction timer = [&](const Call& call) { return runner.seconds({call}); };
  const Filter filter = parse_filter(options.plan.only);
  std::vector<PerformanceCliff> cliffs;
  std::set<std::string> reported_cliff_keys;
  std::int64_t shape_count = 0;
  try {
    for (std::size_t case_index = 0; (given.empty() || case_index < given.size()) && (!is_timed || now() < deadline);
         ++case_index) {
      const std::optional<Call> call =
          !given.empty() ? given[case_index].calls.back()
                         : generate_basic_gemm(options.plan.seed, static_cast<std::int64_t>(case_index),
                                               target_info.is_gpu() ? 8192 : 512, target_info.is_blas_only, filter);
      if (!call) break;
      if (runner.find_skip_reason({*call})) continue;
      ++shape_count;
      for (const std::optional<PerformanceCliff>& cliff :
           {find_padding_cliff(*call, timer), find_better_candidate(*call, timer)}) {
        // Generated shapes hit one cliff many times, so they are deduplicated. Each given case is reported.
        const std::string cliff_key = fmt::format("{} {} {}", info(call->type).name, static_cast<int>(call->compute),
                                                  cliff ? cliff->mitigation : "");
        if (cliff && (reported_cliff_keys.insert(cliff_key).second || !given.empty())) cliffs.push_back(*cliff);
      }
    }
  } catch (const Interrupted&) {
    log_message("interrupted; these are the cliffs so far");
  }
  return print_result(make_cliff_report(cliffs, shape_count, target_info), options);
}

ExitStatus run_self_benchmark(const CliOptions& options) {
  constexpr double kProfileSeconds = 10;
  if (!options.operands.empty() || !options.regimes.empty() || options.find_cliffs || !options.report.empty())
    throw InputError("--self takes no cases, --regime, --cliffs or --report");
  CampaignOptions config{options.worker, options.plan, options.limits, options.jobs};
  config.known_issues = options.load_known_issues();
  if (std::isinf(config.limits.seconds)) config.limits.seconds = kProfileSeconds;
  const SuiteResult suite = run_self_suite(config, options.benchmark_flags, options.json_output);
  if (options.json_output && !suite.is_listing) fmt::print("{}", print(suite.results));
  return suite.has_new_failure ? ExitStatus::new_findings : ExitStatus::success;
}

}  // namespace

ExitStatus bench_command(const CliOptions& options) {
  if (options.list_only) return list_regimes(options);
  if (options.benchmark_self) return run_self_benchmark(options);
  std::vector<BenchmarkCase> cases;
  for (const TestCase& calls : options.parse_cases()) cases.push_back({{}, calls});
  if (!options.regimes.empty() || (options.operands.empty() && !options.find_cliffs)) {
    append_all(cases, collect_cases(select_regimes(options)));
    if (cases.empty()) throw InputError("no case of these regimes matches this target and --only");
  }
  if (!options.report.empty()) require_writable_directory(options.report);
  BenchmarkRunner runner(options.worker, options.load_known_issues());
  if (options.find_cliffs) return search_cliffs(options, runner, cases);

  const SuiteResult suite = run_suite(runner, cases, options.benchmark_flags, options.json_output);
  if (suite.is_listing) return ExitStatus::success;
  Report report = make_benchmark_report(suite.results);
  if (suite.has_new_failure) report.status = ExitStatus::new_findings;
  if (!options.report.empty()) {
    save_bench_result(suite.results, options.report);
    write_report(options.report, report);
  }
  if (options.json_output) fmt::print("{}", print(suite.results));
  return report.status;
}

}  // namespace gemmfuzz
