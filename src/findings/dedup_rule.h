#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/filter.h"
#include "model/verdict.h"

namespace gemmfuzz {

/// Matches failures that are attributed to one finding without analysis.
struct DedupRule {
  std::size_t finding = 0;
  FailureSignature signature{};
  bool matches_kind_only = false;  ///< Only `symptom.kind` has to match.
  Filter filter;
  std::string kernel_family;   ///< If not empty, the required family of the call's first kernel.
  bool is_suppressed = false;  ///< Matching calls are fatal or corrupt state, and are not executed again.

  MatchCriteria signs;

  bool needs_guard_page = false;  ///< The fault does not occur with `guard=none`, so such calls are not suppressed.

  /// Returns a rule that suppresses the calls of `filter` and matches no failure.
  static DedupRule make_suppression(Filter filter) {
    return {0, get_failure_signature({}), false, std::move(filter), {}, true};
  }
  [[nodiscard]] bool matches_failure(const Call& call, const Verdict& verdict) const;

  bool operator==(const DedupRule&) const = default;
};

/// Returns the first rule that matches the failure, or null.
const DedupRule* find_dedup_rule(const std::vector<DedupRule>& dedup_rules, const TestCase& calls,
                                 const Verdict& verdict);
/// Returns one rule for each distinct suppression, which is all that `find_suppression` needs.
std::vector<DedupRule> get_suppressions(const std::vector<DedupRule>& dedup_rules);
/// Returns the first rule that suppresses `call`, or null. `algorithm` is the one that the library chose, if known.
const DedupRule* find_suppression(const std::vector<DedupRule>& dedup_rules, const Call& call,
                                  std::string_view algorithm = {});
inline bool is_suppressed(const std::vector<DedupRule>& dedup_rules, const Call& call,
                          std::string_view algorithm = {}) {
  return find_suppression(dedup_rules, call, algorithm) != nullptr;
}

/// Returns a form of the suppressed `call` that no rule suppresses: without guard pages, or also with aligned pointers.
std::optional<Call> find_unsuppressed_placement(const std::vector<DedupRule>& dedup_rules, const Call& call);

}  // namespace gemmfuzz
