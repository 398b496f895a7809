#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "model/call.h"

namespace gemmfuzz {

/// Limits on the magnitude and density of a call's data that keep its error bound tight.
struct DataParameters {
  std::int64_t terms = 0;    ///< Maximum number of nonzero terms in one sum.
  int amplitude = 1;         ///< Maximum magnitude of integer data.
  int first_amplitude = 1;   ///< Maximum magnitude at k index 0, whose values distinguish the classes.
  bool is_balanced = false;  ///< Each period sums to 0, so that a narrow result still shows one lost term.
  int digits = 0;            ///< Significant bits of the inputs for `data=precision`.
  int cancelling_exponent = 0;
  double scale = 1;  ///< Scale factor of random inputs.
};

DataParameters choose_data_parameters(const Call& call);

/// Returns the quantum of `number`: the value of its lowest set bit, or infinity for 0.
inline double get_quantum(double number) {
  if (number == 0 || !std::isfinite(number)) return std::numeric_limits<double>::infinity();
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(number));
  // A mask in place of a branch: whether a number is a power of two cannot be predicted.
  const std::uint64_t has_fraction = (bits & get_format(DataType::f64).fraction_mask()) != 0 ? 1 : 0;
  return std::abs(number) - std::bit_cast<double>(bits & (bits - 1) & (0 - has_fraction));
}

}  // namespace gemmfuzz
