#include <fmt/format.h>

#include <cmath>

#include "analysis/replay.h"
#include "bench/regressions.h"
#include "cli/benchmark_files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "executor/worker_executor.h"
#include "fuzz/compare/comparison.h"
#include "model/case_line.h"
#include "report/benchmark_report.h"
#include "report/diff_report.h"
#include "report/formatting.h"
#include "report/report_directory.h"
#include "support/errors.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
namespace {

bool is_report(const fs::path& path) { return fs::exists(path / "summary.json"); }

CliOptions make_library_options(CliOptions options, const std::string& library) {
  options.worker.target.library = library;
  options.plan.is_guided = false;
  return options;
}

RecordedRun fuzz_library(const CliOptions& options, const CampaignLimits& limits, const fs::path& directory) {
  start_report(directory);
  RunResult result = run_with_progress({options.worker, options.plan, limits, options.jobs, options.corpus, true,
                                        options.load_known_issues(), outcome_path(directory)});
  result.target_options = options.format_target_options();
  write_report(directory, result);
  return {std::move(result), outcome_path(directory)};
}

Report make_speed_comparison_report(const std::string& old_name, const std::string& new_name) {
  Report report;
  report.title = fmt::format("{} against {}", new_name, old_name);
  for (const char* member : {"new", "fixed", "unchanged", "newly_unsupported"}) report.data[member] = Json::array();
  return report;
}

ExitStatus compare_bench_results(const CliOptions& options) {
  const Json before = read_bench_result(options.operands[0]);
  const Json after = read_bench_result(options.operands[1]);
  Report report = make_speed_comparison_report(describe_context(before), describe_context(after));
  add_speed_changes(report, compare_speed(before, after, options.threshold));
  return print_result(report, options);
}

ExitStatus compare_library_speed(const CliOptions& options) {
  const std::vector<BenchmarkCase> cases = collect_cases(select_regimes(options));
  WorkerConfig old_config = make_library_options(options, options.operands[0]).worker;
  old_config.target.fault_specs.clear();
  BenchmarkRunner old_runner(old_config, options.load_known_issues());
  BenchmarkRunner new_runner(make_library_options(options, options.operands[1]).worker, options.load_known_issues());
  Report report = make_speed_comparison_report(describe(old_runner.target_info()), describe(new_runner.target_info()));
  add_speed_changes(report, interleave(old_runner, new_runner, cases, options.threshold));
  return print_result(report, options);
}

ExitStatus print_comparison(const RecordedRun& old_run, const RecordedRun& new_run, const CliOptions& options) {
  return print_result(make_report(compare_runs(old_run, new_run), old_run.result, new_run.result), options);
}

/// Replays the findings of `new_run` on the old library, which may have suppressed or never reached their cases.
void replay_on_old_library(RunResult& old_run, const RunResult& new_run, const WorkerConfig& old_worker) {
  WorkerExecutor executor(old_worker);
  for (const Finding& finding : new_run.findings) {
    const auto is_duplicate = [&](const Finding& old) { return are_duplicates(finding, old); };
    if (finding.was_replayed || finding.entry.verdict.kind == VerdictKind::hang ||
        std::ranges::any_of(old_run.findings, is_duplicate))
      continue;
    const auto [verdict, replay_status] = replay(executor, finding.entry);
    old_run.replayed.push_back({finding.path, print(finding.entry.calls), verdict.kind, replay_status, verdict.detail});
  }
}

/// Fuzzes the two libraries sequentially, so that each has the whole machine and neither can affect the other.
ExitStatus compare_libraries(const CliOptions& options) {
  constexpr double kDefaultSeconds = 120;
  const CliOptions old_options = make_library_options(options, options.operands[0]);
  const CliOptions new_options = make_library_options(options, options.operands[1]);
  require_writable_directory(options.corpus);
  (void)WorkerExecutor(new_options.worker).target_info();  // Reject an invalid path before the first run.
  const TemporaryDirectory temporary;
  const fs::path directory = options.report.empty() ? temporary.path() : options.report;

  CampaignLimits limits{.positions = options.limits.cases};
  const bool is_timed = options.limits.cases == kNoLimit || !std::isinf(options.limits.seconds);
  const double seconds = std::isinf(options.limits.seconds) ? kDefaultSeconds : options.limits.seconds;
  // The new library gets more time, so that it covers the same cases while it also shrinks new failures.
  if (is_timed) limits.seconds = 0.4 * seconds;
  RecordedRun old_run = fuzz_library(old_options, limits, directory / "old");
  if (is_interrupted()) throw Interrupted();
  limits.positions = old_run.result.positions;
  if (is_timed) limits.seconds = 0.6 * seconds;
  const RecordedRun new_run = fuzz_library(new_options, limits, directory / "new");
  if (!is_interrupted()) replay_on_old_library(old_run.result, new_run.result, old_options.worker);
  write_report(directory / "old", old_run.result);
  return print_comparison(old_run, new_run, options);
}

}  // namespace

ExitStatus compare_command(const CliOptions& options) {
  if (options.operands.size() != 2)
    throw InputError("compare takes two libraries or two report directories: the old, then the new");
  const fs::path old_path = options.operands[0];
  const fs::path new_path = options.operands[1];
  if (!options.report.empty()) {
    require_writable_directory(options.report);
    std::error_code ignored_error;
    if (fs::equivalent(options.report, old_path, ignored_error) ||
        fs::equivalent(options.report, new_path, ignored_error)) {
      throw InputError("--report would overwrite one of the two; name another directory");
    }
  }
  for (const fs::path& path : {old_path, new_path}) {
    // The dynamic loader resolves a name without a directory.
    if (path.has_parent_path() && !fs::exists(path)) throw InputError(path.string() + " does not exist");
  }
  const bool has_outcomes = fs::exists(outcome_path(old_path)) && !options.compare_performance;
  if (!has_outcomes && (is_bench_result(old_path) || is_bench_result(new_path))) return compare_bench_results(options);
  if (!is_report(old_path) && !is_report(new_path))
    return options.compare_performance || !options.regimes.empty() ? compare_library_speed(options)
                                                                   : compare_libraries(options);
  return print_comparison({read_report(old_path), outcome_path(old_path)},
                          {read_report(new_path), outcome_path(new_path)}, options);
}

}  // namespace gemmfuzz
