#pragma once

#include <optional>
#include <span>

#include "analysis/dedup_rule_set.h"
#include "analysis/failure_shrinker.h"
#include "findings/finding.h"
#include "findings/known_issues.h"
#include "findings/untraced_issues.h"

namespace gemmfuzz {

/// Converts failures to findings: reproduces, shrinks, deduplicates, generalizes and saves each one.
class FailureAnalyzer {
 public:
  /// `shrink_budget_seconds` limits the shrinking of one failure.
  FailureAnalyzer(Executor& executor, fs::path corpus, std::vector<KnownIssue> known_issues,
                  double shrink_budget_seconds)
      : executor_(&executor),
        corpus_(std::move(corpus)),
        known_issues_(adapt_to_kernel_tracing(std::move(known_issues), executor.target_info(), corpus_)),
        shrink_budget_seconds_(shrink_budget_seconds) {}

  /// Enables shrinking of known faults and GPU hangs. By default they are saved unshrunk, since each shrinking step
  /// triggers them again.
  void shrink_known_faults() { shrinks_known_faults_ = true; }

  // These return the index of the failure's finding.

  /// Counts `failure` as a hit if a deduplication rule matches it. Executes nothing.
  std::optional<std::size_t> attribute(const Failure& failure);
  /// Saves `failure` before executing anything. After an interruption, the file remains and counts as a finding.
  std::optional<std::size_t> analyze_failure(const Failure& failure);
  /// Saves `failure` without analysis, when no time remains. It is not yet a finding if a new finding has the same
  /// signature and operation family, since only shrinking could distinguish the two.
  std::optional<std::size_t> save_unanalyzed(const Failure& failure);
  /// Saves a fault that none of the cases in flight reproduced.
  std::optional<std::size_t> save_unreproduced(const Failure& failure);

  /// Registers a stored `entry` whose replay reproduced its failure.
  void adopt(const CorpusEntry& entry, const fs::path& path, const Verdict& verdict);

  [[nodiscard]] std::vector<Finding>& findings() { return findings_; }
  [[nodiscard]] const std::vector<DedupRule>& dedup_rules() const { return rule_set_.dedup_rules(); }
  [[nodiscard]] const std::vector<KnownIssue>& known_issues() const { return known_issues_; }
  /// Returns the calls of each unreproduced timeout during which the worker was starved of CPU time.
  [[nodiscard]] const std::vector<TestCase>& get_unreproduced_timeouts() const { return unreproduced_timeouts_; }

 private:
  /// An entry to save, the index of the finding that the failure duplicates, or neither.
  struct AnalysisResult {
    std::optional<CorpusEntry> entry;
    std::optional<std::size_t> duplicate_index;
  };
  [[nodiscard]] CorpusEntry make_entry(const TestCase& calls, const Verdict& verdict, const Failure& failure);
  [[nodiscard]] const KnownIssue* match_known_issue(const TestCase& calls, const Verdict& verdict);
  AnalysisResult merge_into_finding(std::size_t duplicate_index, const CorpusEntry& shrunk, const Failure& failure);
  AnalysisResult reproduce_and_shrink(const Failure& failure);
  [[nodiscard]] CorpusEntry resolve_algorithms(CorpusEntry entry);
  std::optional<std::size_t> find_duplicate(FailureShrinker& shrinker, const CorpusEntry& entry);

  void test_guard_page(std::size_t finding_index, const CorpusEntry& entry);
  void count_hit(std::size_t finding_index, const Failure& failure);
  std::size_t record_finding(const CorpusEntry& entry, const fs::path& path, const Failure& failure);

  Executor* executor_;
  fs::path corpus_;
  std::vector<KnownIssue> known_issues_;
  double shrink_budget_seconds_;
  std::vector<Finding> findings_;
  DedupRuleSet rule_set_;
  std::vector<TestCase> unreproduced_timeouts_;
  bool shrinks_known_faults_ = false;
};

}  // namespace gemmfuzz
