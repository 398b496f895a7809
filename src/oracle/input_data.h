#pragma once

#include "oracle/data_parameters.h"
#include "oracle/deterministic_rng.h"
#include "oracle/reduced_problem.h"

namespace gemmfuzz {

/// Fills `reduced.a` and `reduced.b`, which must be sized and zeroed, with the data pattern of `call`.
void fill_input_matrices(ReducedProblem& reduced, const Call& call, const DataParameters& parameters);

/// Inserts NaN, infinity, subnormal or very large values into a filled `reduced`.
void insert_special_values(ReducedProblem& reduced, const Call& call);

/// Returns a value with a full random mantissa and a magnitude in [0.5, 2).
double sample_real(DeterministicRng& rng);

}  // namespace gemmfuzz
