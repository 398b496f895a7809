#include "report/text.h"

#include <fmt/format.h>

#include "report/formatting.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr std::string_view kRowFormat = "{:<13} {:<5} {:>13} {:>12} {:>10} {:>10}\n";

std::string format_statistics_row(std::string_view label, std::string_view type, const CaseCounts& counts) {
  if (counts.is_empty()) return {};
  return fmt::format(kRowFormat, label, type, format_with_commas(counts.checked),
                     format_with_commas(counts.unsupported), format_with_commas(counts.skipped),
                     format_with_commas(counts.weak));
}

std::string format_run_notes(const RunResult& result) {
  std::string text;
  for (const ReplayedEntry& entry : result.replayed) {
    if (entry.standing == ReplayStatus::fixed)
      text += fmt::format("fixed: {} passes now\n", escape_control_characters(entry.path));
    if (entry.standing == ReplayStatus::inconclusive)
      text += fmt::format("inconclusive: {}: {}\n", escape_control_characters(entry.path),
                          escape_control_characters(entry.detail));
  }
  for (const KnownIssueStatus& issue : result.known_issues) {
    if (issue.state != KnownIssueStatus::State::fails)
      text += fmt::format("known issue {}: {}\n", escape_control_characters(issue.id), describe(issue.state));
  }
  const auto list = [&](std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) text += fmt::format("{}: {}\n", label, escape_control_characters(line));
  };
  list("note", result.notes);
  list("damaged entry", result.damaged);
  list("not checked", result.gaps);
  list("cut short", result.problems);
  return text;
}

}  // namespace

std::string format_item(const ReportItem& item) {
  std::string text =
      fmt::format("\n{}  ({})\n", escape_control_characters(item.name), escape_control_characters(item.summary));
  for (const auto& [label, value] : item.details)
    text += fmt::format("  {:<11} {}\n", label, escape_control_characters(value));
  return text;
}

std::string format_report(const Report& report) {
  std::string text = escape_control_characters(report.title) + '\n';
  for (const std::string& line : report.summary_lines) text += escape_control_characters(line) + '\n';
  std::string_view section;
  for (const ReportItem& item : report.items) {
    if (std::exchange(section, item.section) != item.section) text += fmt::format("\n== {} ==\n", section);
    text += format_item(item);
  }
  return fmt::format("{}\n{}.\n", text, report.outcome);
}

std::string format_statistics_table(const RunResult& result) {
  std::string text = fmt::format(kRowFormat, "operation", "type", "checked", "unsupported", "skipped", "weak");
  for (std::size_t op = 0; op < kOpCount; ++op) {
    for (std::size_t type = 0; type < kNumberTypeCount; ++type) {
      text += format_statistics_row(to_string(static_cast<Op>(op)), kTypes[type].name,
                                    result.statistics.by_operation[op][type]);
    }
  }
  text += '\n';
  for (std::size_t profile = 0; profile < kProfileCount; ++profile)
    text += format_statistics_row(kProfileNames[profile], "all", result.statistics.by_profile[profile]);
  text += fmt::format("\n{}, seed {}: {}", describe(result.target_info), result.plan.seed, format_summary_line(result));
  if (!result.replayed.empty())
    text += fmt::format(", {} replayed", format_count(std::ssize(result.replayed), "stored case"));
  return text + '\n';
}

std::string format_findings(const RunResult& result) {
  std::string text;
  for (const bool is_new : {false, true}) {
    for (const Finding& finding : result.findings) {
      if (finding.is_new() == is_new) text += format_item(make_report_item(finding, result));
    }
  }
  return fmt::format("{}\n{}{}.\n", text, format_run_notes(result), describe_findings(result));
}

}  // namespace gemmfuzz
