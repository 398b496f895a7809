#include "shrink/shrink.h"

#include <array>

#include "shrink/passes.h"

namespace gemmfuzz {
namespace {

using ShrinkPass = void (*)(ShrinkState&);

/// A stage runs only when the earlier stages make no progress. Alignment is restored after the sizes shrink, since an
/// operand adjacent to its guard page exposes an overrun at every size, and an aligned one only at some.
const std::array<std::vector<ShrinkPass>, 3> kStages = {{
    {minimize_key_set, reset_options, simplify_operation, lower_sizes, merge_exponents, reduce_exponents,
     simplify_types, simplify_choices, lower_strides, lower_numbers},
    {absorb_padding, lower_tied_sizes, merge_size_factors, merge_offset_factors},
    {restore_alignment, scan_sizes, move_guard_to_start},
}};

void drop_calls(ShrinkState& state) {
  for (auto span = std::ssize(state.best()) / 2; span >= 1; span /= 2) {
    for (std::ptrdiff_t start = 0; start + span <= std::ssize(state.best()) && span < std::ssize(state.best());) {
      TestCase shorter = state.best();
      shorter.erase(shorter.begin() + start, shorter.begin() + start + span);
      if (!state.attempt(shorter)) start += span;
    }
  }
}

}  // namespace

void shrink(TestCase& best, const FailurePredicate& still_fails, ShrinkMode mode) {
  ShrinkState state(best, still_fails, mode);
  for (std::size_t stage = 0; stage < kStages.size();) {
    const int before = state.steps();
    drop_calls(state);
    for (std::size_t index = best.size(); index-- > 0;) {
      state.focus_on(index);
      for (const ShrinkPass pass : kStages[stage]) pass(state);
    }
    stage = state.steps() == before ? stage + 1 : 0;
  }
}

}  // namespace gemmfuzz
