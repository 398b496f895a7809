#include "results/run_result.h"

#include <algorithm>

namespace gemmfuzz {

bool has_finding(const std::vector<Finding>& findings, const std::string& issue_id) {
  return std::ranges::contains(findings, issue_id, &Finding::known_issue);
}

void update_known_issue_states(RunResult& result) {
  for (KnownIssueStatus& status : result.known_issues) {
    if (has_finding(result.findings, status.id)) status.state = KnownIssueStatus::State::fails;
  }
}

ExitStatus get_exit_status(const RunResult& result) {
  if (!result.problems.empty()) return ExitStatus::environment_error;
  if (std::ranges::any_of(result.findings, &Finding::is_new)) return ExitStatus::new_findings;
  if (!result.damaged.empty()) return ExitStatus::input_error;
  return result.gaps.empty() ? ExitStatus::success : ExitStatus::environment_error;
}

}  // namespace gemmfuzz
