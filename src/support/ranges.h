#pragma once

#include <vector>

namespace gemmfuzz {

/// Appends the elements of `source` to `destination`. It stands for `std::vector::append_range`, which GCC 13 lacks.
template <typename Element, typename Range>
void append_all(std::vector<Element>& destination, const Range& source) {
  destination.insert(destination.end(), source.begin(), source.end());
}

}  // namespace gemmfuzz
