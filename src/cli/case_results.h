#pragma once

#include "cli/options.h"
#include "findings/untraced_issues.h"
#include "report/report.h"

namespace gemmfuzz {

/// Collects the verdicts of `run` and `replay`. Prints each as text when it is added, or all as JSON in `finish`.
class CaseResults {
 public:
  CaseResults(const CliOptions& options, TargetInfo target_info)
      : options_(&options),
        known_issues_(adapt_to_kernel_tracing(options.load_known_issues(), target_info, options.corpus)),
        target_info_(std::move(target_info)) {
    if (!options.report.empty()) require_writable_directory(options.report);
  }

  /// `entry_file` and `replay_status` describe a corpus entry. Both are empty for a case line.
  void add(const TestCase& calls, const Verdict& verdict, const std::string& entry_file = {},
           std::string_view replay_status = {});
  void add_invalid_entry(const std::string& error_message);
  ExitStatus finish();

 private:
  [[nodiscard]] ExitStatus compute_exit_status() const;

  const CliOptions* options_;
  std::vector<ReportItem> items_;
  std::vector<KnownIssue> known_issues_;
  TargetInfo target_info_;
  Json results_ = Json::array();
  std::vector<std::string> invalid_entries_;
  bool has_new_failure_ = false, has_skipped_ = false, has_result_ = false;
};

}  // namespace gemmfuzz
