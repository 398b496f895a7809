#pragma once

#include <map>
#include <vector>

#include "analysis/failure.h"
#include "findings/corpus_entry.h"
#include "findings/dedup_rule.h"
#include "findings/known_issues.h"

namespace gemmfuzz {

/// The deduplication rules of all findings. Rules are added as more failures of a finding occur.
class DedupRuleSet {
 public:
  /// Adds the reviewed filters of `issue`. Only those count as known, so a known issue starts with no other rule.
  void add_rules(std::size_t finding_index, const KnownIssue& issue);
  /// Adds rules for `entry.region`, the generalized filter of a new finding.
  void add_rules(std::size_t finding_index, const CorpusEntry& entry);
  /// Adds a rule that matches `failure`, which shrank to `shrunk`, and similar failures. `region` is the finding's
  /// failure filter.
  void add_generalized_rule(std::size_t finding_index, const CorpusEntry& shrunk, const Filter& region,
                            const Failure& failure);
  /// Returns the index of the finding whose rule matches `failure`. If the failure is fatal, the rule's calls are
  /// suppressed from then on.
  std::optional<std::size_t> match_failure(const Failure& failure);

  /// Records whether the finding's fault needs a guard page. Once it has occurred without one, that is final.
  void set_needs_guard_page(std::size_t finding_index, bool needs_guard_page);
  [[nodiscard]] bool has_tested_guard_page(std::size_t finding_index) const {
    return needs_guard_page_.contains(finding_index);
  }

  [[nodiscard]] const std::vector<DedupRule>& dedup_rules() const { return dedup_rules_; }

 private:
  void add(DedupRule rule);

  std::vector<DedupRule> dedup_rules_;
  std::map<std::size_t, bool> needs_guard_page_;  ///< By finding index.
};

}  // namespace gemmfuzz
