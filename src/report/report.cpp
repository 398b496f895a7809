#include "report/report.h"

#include <fmt/format.h>

#include "model/case_line.h"
#include "report/formatting.h"
#include "report/result_json.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

void add_replay_items(std::vector<ReportItem>& items, const RunResult& result) {
  using enum ReportItem::Status;
  for (const ReplayedEntry& entry : result.replayed) {
    // A failing entry is already listed as a finding.
    if (is_failure(entry.kind)) continue;
    const bool is_inconclusive = entry.standing == ReplayStatus::inconclusive;
    items.push_back({"Stored cases", entry.calls, is_inconclusive ? tolerated : good,
                     is_inconclusive ? "inconclusive: " + entry.detail : std::string(to_string(entry.standing))});
  }
  for (const KnownIssueStatus& issue : result.known_issues) {
    if (issue.state == KnownIssueStatus::State::fails) continue;
    items.push_back({"Known issues that did not fail", issue.id, tolerated,
                     fmt::format("{}: {}", describe(issue.state), issue.title)});
  }
}

}  // namespace

ReportItem make_report_item(const Finding& finding, const RunResult& result) {
  const CorpusEntry& entry = finding.entry;
  ReportItem item{finding.is_new() ? "New findings" : "Known findings",
                  entry.id,
                  finding.is_new() ? ReportItem::Status::bad : ReportItem::Status::tolerated,
                  describe_finding_status(finding),
                  {},
                  entry.verdict.picture};
  const auto add = [&](const char* label, const std::string& value) {
    if (!value.empty()) item.details.emplace_back(label, value);
  };
  add("case", print(entry.calls));
  add("failure", describe(entry.verdict));
  if (entry.region) add("fails when", print(*entry.region));
  add("but passes", print(entry.nearest_passing));
  for (const std::string& kernel : entry.verdict.kernels) {
    constexpr std::size_t kMaxKernelNameLength = 100;
    add("kernel", kernel.size() > kMaxKernelNameLength ? kernel.substr(0, kMaxKernelNameLength) + "..." : kernel);
  }
  add("entry", finding.path.empty() ? "not stored" : finding.path.string());
  add("rerun", format_rerun_command(finding, result));
  return item;
}

Report make_report(const RunResult& result) {
  Report report{describe(result.target_info),
                describe_findings(result),
                get_exit_status(result),
                {fmt::format("Seed {}: {}", result.plan.seed, format_summary_line(result))},
                {},
                result_to_json(result)};
  if (report.status == ExitStatus::environment_error) report.outcome = "The job was not done. " + report.outcome;
  append_all(report.summary_lines, result.notes);
  std::vector<ReportItem>& items = report.items;
  for (const auto& [name, lines] :
       {std::pair{"cut short", &result.problems}, {"not checked", &result.gaps}, {"damaged entry", &result.damaged}}) {
    for (const std::string& line : *lines) items.push_back({"Problems", name, ReportItem::Status::broken, line});
  }
  for (const bool is_new : {true, false}) {
    for (const Finding& finding : result.findings) {
      if (finding.is_new() == is_new) items.push_back(make_report_item(finding, result));
    }
  }
  add_replay_items(items, result);
  for (std::size_t profile = 0; profile < kProfileCount; ++profile) {
    const std::int64_t checked = result.statistics.by_profile[profile].checked;
    if (checked > 0)
      items.push_back(
          {"Checked", std::string(kProfileNames[profile]), ReportItem::Status::good, format_count(checked, "case")});
  }
  return report;
}

}  // namespace gemmfuzz
