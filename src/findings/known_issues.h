#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/filter.h"
#include "model/target_info.h"
#include "model/verdict.h"
#include "support/files.h"

namespace gemmfuzz {

/// A reviewed bug that does not fail a run. docs/formats.md has the format.
struct KnownIssue {
  std::string id, title, link, workaround;
  std::string target;
  std::vector<Filter> filters;  ///< At least one must match.
  std::vector<VerdictKind> kinds;
  MatchCriteria signs;
  std::vector<int> first_version, last_version;  ///< Empty for no limit; 13.1 covers every 13.1.x.
  std::vector<std::string> gpus;                 ///< Such as "sm_90" or "H100"; empty for all.
  std::string expiry_date;                       ///< The last day on which it is active, as YYYY-MM-DD.

  bool corrupts_library_state = false;
  bool is_historical = false;  ///< Reported by others. It is only cited, and applies to no target.

  /// At least one must match: an implementation such as "BLIS", or part of the library's file or directory name.
  std::vector<std::string> libraries;

  /// Returns whether a run suppresses the issue's calls once one has failed.
  [[nodiscard]] bool requires_suppression() const;
  [[nodiscard]] bool is_active(const TargetInfo& target_info) const {
    return applies_to_target(target_info) && !has_expired();
  }
  /// Returns whether the issue applies to this target, library version and GPU.
  [[nodiscard]] bool applies_to_target(const TargetInfo& target_info) const;
  [[nodiscard]] bool has_expired() const;

  [[nodiscard]] bool matches_failure(const TestCase& calls, const Verdict& verdict) const;
};

/// These throw InputError.
std::vector<KnownIssue> parse_known_issues(std::string_view text, const std::string& source);
std::vector<KnownIssue> read_known_issues(const fs::path& path);

/// Returns the first issue that is active for `target_info` and matches the failure; null if the failure is new.
const KnownIssue* find_known_issue(const std::vector<KnownIssue>& issues, const TargetInfo& target_info,
                                   const TestCase& calls, const Verdict& verdict);

}  // namespace gemmfuzz
