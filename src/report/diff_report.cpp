#include "report/diff_report.h"

#include <fmt/format.h>

#include "report/formatting.h"

namespace gemmfuzz {
namespace {

void add_section(Report& report, const char* member, const char* section, ReportItem::Status status,
                 const std::vector<OutcomeChange>& changes, const RunResult& run) {
  Json& list = report.data[member] = Json::array();
  for (const OutcomeChange& change : changes) {
    ReportItem item = change.finding ? make_report_item(*change.finding, run) : ReportItem{{}, change.calls};
    item.section = section;
    item.status = status;
    item.summary = fmt::format("{} in {}", to_string(change.kind), format_count(change.cases, "compared case"));
    report.items.push_back(std::move(item));
    list.push_back({{"case", change.calls},
                    {"kind", change.kind},
                    {"cases", change.cases},
                    {"entry", change.finding ? change.finding->path.string() : ""}});
  }
}

}  // namespace

Report make_report(const RunDiff& differences, const RunResult& old_run, const RunResult& new_run) {
  using enum ReportItem::Status;
  Report report;
  report.title = fmt::format("{} against {}", describe(new_run.target_info), describe(old_run.target_info));
  report.outcome =
      fmt::format("{} new, {} newly unsupported, {} fixed, {} unchanged", differences.fresh.size(),
                  differences.newly_unsupported.size(), differences.fixed.size(), differences.unchanged.size());
  std::vector<std::string> problems = differences.gaps;
  for (const auto& [side, run] : {std::pair{"old", &old_run}, {"new", &new_run}}) {
    report.summary_lines.push_back(fmt::format("{}: {}; {}", side, run->target_info.library, run->target_info.driver));
    report.data[side + std::string("_environment")] = run->target_info;
    for (const auto* lines : {&run->problems, &run->gaps}) {
      for (const std::string& line : *lines) problems.push_back(fmt::format("{} side: {}", side, line));
    }
  }
  report.summary_lines.push_back(
      fmt::format("Seed {}: {} ran on both sides", new_run.plan.seed, format_count(differences.cases, "case")));
  if (differences.cases == 0) problems.emplace_back("no case ran on both sides");
  for (const std::string& problem : problems) report.items.push_back({"Problems", "cut short", broken, problem});

  add_section(report, "new", "New", bad, differences.fresh, new_run);
  add_section(report, "newly_unsupported", "Newly unsupported", bad, differences.newly_unsupported, new_run);
  add_section(report, "fixed", "Fixed", good, differences.fixed, old_run);
  add_section(report, "unchanged", "Unchanged", tolerated, differences.unchanged, new_run);
  add_section(report, "not_compared", "Run on one side only", tolerated, differences.not_compared, new_run);
  const bool is_worse = !differences.fresh.empty() || !differences.newly_unsupported.empty();
  report.status = is_worse           ? ExitStatus::new_findings
                  : problems.empty() ? ExitStatus::success
                                     : ExitStatus::environment_error;
  report.data.update({{"cases", differences.cases},
                      {"seed", new_run.plan.seed},
                      {"problems", problems},
                      {"exit_status", report.status}});
  return report;
}

}  // namespace gemmfuzz
