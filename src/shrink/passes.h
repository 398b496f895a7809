#pragma once

#include "shrink/shrink_state.h"

// Each pass minimizes one aspect of `state.call()`.

namespace gemmfuzz {

void minimize_key_set(ShrinkState& state);
void reset_options(ShrinkState& state);
void simplify_operation(ShrinkState& state);
void simplify_types(ShrinkState& state);
void simplify_choices(ShrinkState& state);
void restore_alignment(ShrinkState& state);
void move_guard_to_start(ShrinkState& state);

void lower_sizes(ShrinkState& state);
void lower_tied_sizes(ShrinkState& state);
void lower_strides(ShrinkState& state);
void absorb_padding(ShrinkState& state);
void lower_numbers(ShrinkState& state);
void merge_exponents(ShrinkState& state);
void reduce_exponents(ShrinkState& state);
void merge_size_factors(ShrinkState& state);
void merge_offset_factors(ShrinkState& state);
void scan_sizes(ShrinkState& state);

}  // namespace gemmfuzz
