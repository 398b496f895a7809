#pragma once

#include "oracle/reduced_problem.h"

namespace gemmfuzz {

/// Applies the keys `signs`, `zeros` and the exponents of `call` to a filled `reduced`. Powers of two keep exact data
/// exact. A value that leaves its type's range is rounded, and is clamped to the largest finite value.
void apply_data_range(ReducedProblem& reduced, const Call& call);

}  // namespace gemmfuzz
