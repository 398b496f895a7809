#pragma once

#include <string>
#include <vector>

#include "executor/json.h"
#include "results/run_result.h"

namespace gemmfuzz {

/// One item of a report, such as a finding, a replayed entry or a slowdown.
struct ReportItem {
  enum class Status : std::uint8_t { good, tolerated, bad, broken };

  std::string section, name;
  Status status = Status::good;
  std::string summary;
  std::vector<std::pair<std::string, std::string>> details;
  std::vector<std::string> mismatch_map;
};

/// A command's result, from which the JUnit, Markdown and HTML reports are rendered.
struct Report {
  std::string title, outcome;
  ExitStatus status = ExitStatus::success;
  std::vector<std::string> summary_lines;
  std::vector<ReportItem> items;
  Json data;  ///< The output of --json, and the data for the HTML page's charts.
};

ReportItem make_report_item(const Finding& finding, const RunResult& result);
Report make_report(const RunResult& result);

std::string render_junit(const Report& report);
std::string render_markdown(const Report& report);
std::string render_html(const Report& report);

}  // namespace gemmfuzz
