#pragma once

#include <string>
#include <vector>

#include "analysis/replay.h"
#include "findings/finding.h"
#include "results/generation_config.h"
#include "results/kernel_timeline.h"
#include "results/run_statistics.h"

namespace gemmfuzz {

struct ReplayedEntry {
  std::string path, calls;
  VerdictKind kind = VerdictKind::pass;
  ReplayStatus standing = ReplayStatus::passes;
  std::string detail;
};

/// The state of a known issue that applies to this target.
struct KnownIssueStatus {
  enum class State : std::uint8_t { fails, stopped_failing, not_met, expired };
  std::string id, title;
  State state = State::not_met;
};

/// Everything that a run has to report, in any format.
struct RunResult {
  TargetInfo target_info;
  GenerationConfig plan;
  std::string case_fingerprint;             ///< Empty for a guided run.
  std::vector<std::string> target_options;  ///< The command-line arguments that select the same target.
  double seconds = 0;
  double analysis_seconds = 0;
  RunStatistics statistics;
  std::int64_t positions = 0;  ///< Number of generated cases.
  std::vector<std::uint64_t> kernel_hashes;
  std::vector<CoverageSample> kernel_timeline;
  std::vector<Finding> findings;
  std::vector<ReplayedEntry> replayed;
  std::vector<KnownIssueStatus> known_issues;
  std::vector<std::string> damaged;   ///< Entries that could not be read, with the reason.
  std::vector<std::string> gaps;      ///< Requested parts of the run with no checked case.
  std::vector<std::string> problems;  ///< Environment errors that prevented completion.
  std::vector<std::string> notes;
};

/// Returns whether some finding is known as the issue with the id `issue_id`.
bool has_finding(const std::vector<Finding>& findings, const std::string& issue_id);
/// Marks each known issue that has a finding in `result` as failing.
void update_known_issue_states(RunResult& result);

enum class ExitStatus : std::uint8_t { success, new_findings, input_error, environment_error };

ExitStatus get_exit_status(const RunResult& result);

}  // namespace gemmfuzz
