#pragma once

#include "model/number_format.h"

namespace gemmfuzz {

/// The values that one component of an output may hold. Both ends are values of the output's type.
/// For a byte of a bit mask, `low` holds the bits that must be set and `high` those that must be clear.
struct Interval {
  double low = 0;
  double high = 0;
  bool allows_nan = false;

  [[nodiscard]] HOST_DEVICE bool contains(double value) const {
    return value != value ? allows_nan : low <= value && value <= high;  // NOLINT(misc-redundant-expression)
  }
};

}  // namespace gemmfuzz
