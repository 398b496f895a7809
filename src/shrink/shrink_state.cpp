#include "shrink/shrink_state.h"

#include "model/case_line.h"
#include "model/contract.h"
#include "model/rules.h"

namespace gemmfuzz {
namespace {

/// Returns the minimum testable value of `size`. An FP8 call may need 16 for alignment, regardless of its failure.
Value get_min_testable_size(const Call& call, const Key& size) {
  constexpr Value kFp8Alignment = 16;
  if (!is_fp8(call.type)) return 1;
  const ContractResult at_one = evaluate_contract(edited(call, size, 1), {});
  const bool aligns = at_one.expected_outcome == ExpectedOutcome::undefined ||
                      (at_one.misses_requirement && !misses_alignment_requirement(call));
  return aligns ? kFp8Alignment : 1;
}

}  // namespace

void ShrinkState::focus_on(std::size_t index) {
  focused_index_ = index;
  required_sizes_.clear();
  for (const Key* size : {&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>(), &get_key<&Call::batch>()}) {
    const Value min_value = get_min_testable_size(call(), *size);
    if (size->get(call()) > min_value && !fails(edited(call(), *size, min_value))) required_sizes_.push_back(size);
  }
}

bool ShrinkState::fails(const TestCase& candidate) {
  std::string line = print(candidate);
  if (const auto known = cached_results_.find(line); known != cached_results_.end()) return known->second;
  const bool is_failing = (*predicate_)(candidate);
  return cached_results_[std::move(line)] = is_failing;
}

bool ShrinkState::fails(const Call& candidate) {
  TestCase test_case = best();
  test_case[focused_index_] = candidate;
  return fails(test_case);
}

bool ShrinkState::attempt(const Call& candidate) {
  if (candidate == call() || !fails(candidate)) return false;
  // If the candidate no longer needs a size that the failure required, it triggers a different bug.
  for (const Key* size : required_sizes_) {
    const Value value = size->get(candidate);
    if (value > 1 && value == size->get(call()) && fails(edited(candidate, *size, 1))) return false;
  }
  take(candidate);
  return true;
}

bool ShrinkState::attempt(const TestCase& candidate) {
  if (candidate == best() || !fails(candidate)) return false;
  *best_ = candidate;
  ++step_count_;
  return true;
}

bool ShrinkState::attempt(std::span<const KeyAssignment> edits) {
  return std::ranges::any_of(std::array{StridePolicy::padding, StridePolicy::alignment, StridePolicy::value},
                             [&](StridePolicy policy) { return attempt(edited(call(), edits, policy)); });
}

bool ShrinkState::attempt(const Key& key, Value value) { return attempt(std::array{KeyAssignment{&key, value}}); }

void ShrinkState::take(const Call& candidate) {
  (*best_)[focused_index_] = candidate;
  ++step_count_;
}

}  // namespace gemmfuzz
