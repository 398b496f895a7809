#pragma once

#include <functional>

#include "model/call.h"

namespace gemmfuzz {

/// Returns whether a candidate still fails in the same way. It may throw to stop shrinking.
using FailurePredicate = std::function<bool(const TestCase&)>;

enum class ShrinkMode : std::uint8_t {
  crash,       ///< Like `quick`, but runs many passing candidates to avoid a failing one.
  quick,       ///< Reduces sizes in large steps that preserve remainders.
  exhaustive,  ///< Like `quick`, then tries every smaller value of each small size.
};

/// Shrinks the failing case `best` in place, so that it holds the partial result if `still_fails` throws.
void shrink(TestCase& best, const FailurePredicate& still_fails, ShrinkMode mode = ShrinkMode::exhaustive);

}  // namespace gemmfuzz
