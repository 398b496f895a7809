#pragma once

#include "model/keys.h"

namespace gemmfuzz {

/// Returns the keys that filters can test but a case line cannot set, such as padA and extentC.
std::span<const Key> derived_keys();

/// Looks up `name` in `keys()` and `derived_keys()`. Throws InputError if it is in neither.
const Key& any_key(std::string_view name);

/// Returns the padding key of a leading dimension, such as padA for lda, or null if `stride` has none.
const Key* padding_key(const Key& stride);

}  // namespace gemmfuzz
