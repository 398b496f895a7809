#include "cli/output.h"

#include <fmt/format.h>

#include "report/progress_line.h"
#include "report/report_directory.h"
#include "report/result_json.h"
#include "report/text.h"
#include "support/errors.h"

namespace gemmfuzz {

RunResult run_with_progress(CampaignOptions config) {
  ProgressLine line;
  config.on_progress = [&](const CampaignProgress& progress) { line.show(progress); };
  return run_campaign(config);
}

ExitStatus print_result(RunResult result, const std::string& heading, const CliOptions& options) {
  if (result.target_options.empty()) result.target_options = options.format_target_options();
  try {
    if (!options.report.empty()) write_report(options.report, result);
  } catch (const EnvironmentError& error) {
    // Continue, because standard output may be the only record of the run.
    result.problems.emplace_back(error.what());
  }
  fmt::print("{}", options.json_output ? print(result_to_json(result)) : heading + format_findings(result));
  return get_exit_status(result);
}

ExitStatus print_result(const Report& report, const CliOptions& options) {
  if (!options.report.empty()) write_report(options.report, report);
  fmt::print("{}", options.json_output ? print(report.data) : format_report(report));
  return report.status;
}

}  // namespace gemmfuzz
