// On a GPU the sizes, types and transposes select the kernel, so one bug occurs at scattered values of them. Its
// failures have only their required options in common.
#pragma once

#include <vector>

#include "model/filter.h"

namespace gemmfuzz {

/// Returns whether `key` is an algorithm setting other than the algorithm id and the split-K count.
bool is_tuning(const Key& key);

/// Returns the non-default keys of `shrunk`, except those that select a kernel or the data.
std::vector<const Key*> get_required_options(const Call& shrunk);

/// Returns a filter for the calls of the same family with approximately the options of `shrunk`. If it needs no option,
/// the filter has the modulo conditions and upper limits of `region`.
Filter generalize_filter(const Call& shrunk, const Filter& region);

/// Replaces each condition that `call` does not satisfy with the value of `call`, or removes it.
Filter widen_filter(Filter filter, const Call& call);

}  // namespace gemmfuzz
