#include <fmt/format.h>

#include <cmath>

#include "analysis/failure_analyzer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "report/formatting.h"
#include "support/clock.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
ExitStatus shrink_command(const CliOptions& options) {
  constexpr double kDefaultBudgetSeconds = 120;
  const double start = now();
  const CorpusEntry entry = options.parse_single_entry();
  require_writable_directory(options.corpus);
  WorkerExecutor executor(options.worker);
  executor.start_workers(2);  // A failure is confirmed in a new worker.
  FailureAnalyzer analyzer(executor, options.corpus, options.load_known_issues(),
                           std::isinf(options.limits.seconds) ? kDefaultBudgetSeconds : options.limits.seconds);

  analyzer.shrink_known_faults();

  RunResult result;
  result.target_info = executor.target_info();
  const Verdict verdict = check_until_failure(executor, entry);
  result.statistics.count(entry.calls, verdict, Profile::small);
  try {
    if (is_failure(verdict.kind)) analyzer.analyze_failure({entry.calls, verdict, {}});
  } catch (const Interrupted&) {
    result.gaps.emplace_back("the run was interrupted before its end");
  }
  if (verdict.kind == VerdictKind::pass) result.notes.emplace_back("the case passes, so there is nothing to shrink");
  if (!is_checked(verdict.kind))
    result.gaps.push_back(fmt::format("the case is {}: {}", to_string(verdict.kind), verdict.detail));
  result.findings = analyzer.findings();
  result.seconds = now() - start;
  return print_result(
      result, fmt::format("{}: {} ({:.1f} s)\n", describe(result.target_info), print(entry.calls), result.seconds),
      options);
}

}  // namespace gemmfuzz
