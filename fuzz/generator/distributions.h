#pragma once

#include "fuzz/generator/random_source.h"

namespace gemmfuzz {

/// Samples a size in [1, `max_size`], biased to boundaries: the smallest sizes, powers of two, tile multiples, and
/// their neighbours.
std::int64_t sample_size(RandomSource& rng, std::int64_t max_size);

/// Samples a size from 2^16 to about `max_size`, biased to the limits of a launch grid.
std::int64_t sample_large_size(RandomSource& rng, std::int64_t max_size);

/// Samples 0, 1, -1, another small integer or 0.5; if `allows_full_mantissa`, sometimes a value with a full mantissa.
double sample_scalar(RandomSource& rng, bool allows_full_mantissa);

}  // namespace gemmfuzz
