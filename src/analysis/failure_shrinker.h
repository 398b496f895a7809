#pragma once

#include "analysis/reproduce.h"
#include "findings/dedup_rule.h"
#include "findings/known_issues.h"
#include "shrink/generalize.h"

namespace gemmfuzz {

/// Shrinks and generalizes one confirmed failure, by testing candidates for its failure signature.
class FailureShrinker {
 public:
  /// `budget_seconds` limits shrinking; generalization gets an additional half of it. A failure that matches no known
  /// issue is never shrunk into one that does.
  FailureShrinker(Executor& executor, ReproductionResult confirmed, double budget_seconds,
                  std::vector<DedupRule> dedup_rules, std::vector<KnownIssue> known_issues);

  /// Converts the failure to the form that shrinks best: nonfatal if possible, and with a fixed algorithm.
  void stabilize_failure();
  /// Returns false if the time budget expired first.
  bool shrink(ShrinkMode mode);
  /// Selects the simplest data that reproduces the failure. If none does, restores the confirmed case and returns
  /// false.
  bool select_simplest_data();
  Generalization generalize_failure();

  /// Returns whether `calls` fails with the same signature on any of the data variants.
  bool reproduces_failure(const TestCase& calls);

  [[nodiscard]] const TestCase& calls() const { return calls_; }
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }
  [[nodiscard]] bool was_fatal() const { return is_fatal(confirmed_.verdict.kind); }

 private:
  [[nodiscard]] std::vector<TestCase> make_data_variants(const TestCase& calls) const;
  [[nodiscard]] bool is_valid_candidate(const TestCase& calls) const;
  [[nodiscard]] bool is_known(const TestCase& calls, const Verdict& verdict) const;
  Outcome run_candidate(const TestCase& calls);
  Outcome run_data_variants(const TestCase& calls);
  bool try_replace_call(const Call& call);

  Executor* executor_;
  ReproductionResult confirmed_;
  TestCase calls_;
  Verdict verdict_, last_verdict_;
  double budget_seconds_, deadline_;
  std::vector<DedupRule> dedup_rules_;
  std::vector<KnownIssue> issues_to_avoid_;
  bool tries_all_data_ = false;
  int fatal_verdict_count_ = 0;
};

}  // namespace gemmfuzz
