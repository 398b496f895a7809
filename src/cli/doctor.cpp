#include <fmt/format.h>

#include "cli/commands.h"
#include "report/formatting.h"
#include "report/result_json.h"
#include "support/strings.h"
#include "triage/environment_check.h"

namespace gemmfuzz {

ExitStatus doctor_command(const CliOptions& options) {
  Json checks = Json::array();
  std::string text;
  std::int64_t problem_count = 0;
  for (const auto& [name, observed_value, remediation] : check_environment(options.worker, !options.no_run)) {
    checks.push_back({{"subject", name}, {"found", observed_value}, {"ok", remediation.empty()}, {"fix", remediation}});
    text += fmt::format("{:<8}{:<17} {}\n", remediation.empty() ? "ok" : "PROBLEM", name,
                        escape_control_characters(observed_value));
    if (!remediation.empty()) text += fmt::format("{:<26}fix: {}\n", "", escape_control_characters(remediation));
    problem_count += remediation.empty() ? 0 : 1;
  }
  fmt::print("{}", options.json_output ? print(Json{{"checks", checks}, {"problems", problem_count}})
                                       : fmt::format("{}\n{}.\n", text, format_count(problem_count, "problem")));
  return problem_count == 0 ? ExitStatus::success : ExitStatus::environment_error;
}

}  // namespace gemmfuzz
