#pragma once

#include "fuzz/generator/random_source.h"
#include "model/call.h"

namespace gemmfuzz {

/// Returns `parent` with new data and a few changes: other sizes or strides, or options from `donor`, a new call with
/// the same operation and types. The result need not be valid.
Call apply_mutations(RandomSource& rng, const Call& parent, const Call& donor);

/// Returns `parent` with other data, scalars and remainders, preserving everything known to select its kernel. The
/// result need not be valid.
Call mutate_within_kernel(RandomSource& rng, const Call& parent);

}  // namespace gemmfuzz
