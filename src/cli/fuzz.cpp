#include <fmt/format.h>

#include <cmath>

#include "bench/regressions.h"
#include "bench/suite.h"
#include "cli/benchmark_files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/benchmark_report.h"
#include "report/report_directory.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
namespace {

constexpr double kDefaultSeconds = 8 * 60;

/// Writes the requested report for a run that could not start, so that the failure is visible there.
void report_failure_to_start(const CliOptions& options, const char* error_message) {
  if (options.report.empty()) return;
  RunResult result{{.target = options.worker.target.name}, options.plan};
  result.problems.emplace_back(error_message);
  write_report(options.report, result);
}

/// Benchmarks the cases of `baseline` again, and prints `result` with the timing comparison.
ExitStatus print_result_with_timings(RunResult result, const Json& baseline, const CliOptions& options) {
  result.target_options = options.format_target_options();
  // The fuzzing report is written first, so that it survives a failure of the benchmarks.
  if (!options.report.empty()) write_report(options.report, result);
  std::vector<BenchmarkCase> cases;
  for (const auto& [name, measured] : parse_measurements(baseline)) cases.push_back(parse_benchmark_case(name));
  BenchmarkRunner runner(options.worker, options.load_known_issues());
  const Json results = run_suite(runner, cases, {}, true).results;
  if (!options.report.empty()) save_bench_result(results, options.report);
  Report report = make_report(result);
  report.data.update({{"points", make_benchmark_report(results).data["points"]}, {"context", results["context"]}});
  std::vector<TimingComparison> changes = compare_speed(baseline, results, options.threshold);
  retime_slowdowns(changes, runner, options.threshold);
  add_speed_changes(report, changes);
  return print_result(report, options);
}

}  // namespace

ExitStatus fuzz_command(const CliOptions& options) {
  const Json baseline = options.baseline.empty() ? Json() : read_bench_result(options.baseline);
  CampaignOptions config{options.worker,
                         options.plan,
                         options.limits,
                         options.jobs,
                         options.corpus,
                         !options.no_replay,
                         options.load_known_issues()};
  if (std::isinf(config.limits.seconds) && config.limits.cases == kNoLimit) config.limits.seconds = kDefaultSeconds;
  for (const std::string& path : options.seed_input_files) append_all(config.starts, read_cases(path));
  require_writable_directory(options.corpus);
  if (!options.report.empty()) start_report(options.report);
  if (!options.report.empty() && !options.plan.is_guided) config.outcome_path = outcome_path(options.report);
  // The seed is logged first, so that a killed run can be repeated.
  log_message(fmt::format("fuzzing {} with seed {}", options.worker.target.name, options.plan.seed));
  RunResult result;
  try {
    result = run_with_progress(config);
  } catch (const EnvironmentError& error) {
    report_failure_to_start(options, error.what());
    throw;
  } catch (const Interrupted&) {
    report_failure_to_start(options, "the run was interrupted before it began");
    throw;
  }
  if (!baseline.is_null() && result.problems.empty() && !is_interrupted())
    return print_result_with_timings(result, baseline, options);
  return print_result(result, format_statistics_table(result), options);
}

}  // namespace gemmfuzz
