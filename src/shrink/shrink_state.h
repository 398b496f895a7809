#pragma once

#include <map>
#include <span>
#include <string>

#include "model/edit.h"
#include "shrink/shrink.h"

namespace gemmfuzz {

/// The smallest failing case so far, and the rule for accepting a candidate.
class ShrinkState {
 public:
  ShrinkState(TestCase& best, const FailurePredicate& still_fails, ShrinkMode mode)
      : best_(&best), predicate_(&still_fails), mode_(mode) {}

  [[nodiscard]] const TestCase& best() const { return *best_; }
  /// Returns the call that the passes modify.
  [[nodiscard]] const Call& call() const { return (*best_)[focused_index_]; }
  [[nodiscard]] ShrinkMode effort() const { return mode_; }
  [[nodiscard]] int steps() const { return step_count_; }

  void focus_on(std::size_t index);

  /// Results are cached, so the predicate runs once for each distinct case.
  bool fails(const TestCase& candidate);
  bool fails(const Call& candidate);

  /// Accepts `candidate` if it fails and still depends on the sizes that the failure required.
  bool attempt(const Call& candidate);
  bool attempt(const TestCase& candidate);
  /// Tries `edits` with each `StridePolicy`.
  bool attempt(std::span<const KeyAssignment> edits);
  bool attempt(const Key& key, Value value);

  /// Accepts `candidate` without checks, for a pass that is meant to change which sizes are required.
  void take(const Call& candidate);

 private:
  TestCase* best_;
  const FailurePredicate* predicate_;
  ShrinkMode mode_;
  std::size_t focused_index_ = 0;
  int step_count_ = 0;
  std::vector<const Key*> required_sizes_;
  std::map<std::string, bool> cached_results_;
};

}  // namespace gemmfuzz
