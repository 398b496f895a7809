#pragma once

// Conversion from double to the other number formats. It is inline because it is on the oracle's hot path.

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/number_format.h"
#include "support/integer_math.h"

namespace gemmfuzz {

inline double largest_finite(NumberFormat format) {
  return decode(format, format.is_integer() ? format.sign_mask() - 1 : format.largest_finite_bits());
}

inline double smallest_normal(NumberFormat format) { return format.is_integer() ? 0 : power_of_two(1 - format.bias()); }

inline std::uint64_t encode_integer(NumberFormat format, double value) {
  const double limit = largest_finite(format);
  const double rounded = std::isnan(value) ? 0 : std::clamp(std::rint(value), -limit - 1, limit);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(rounded)) & (2 * format.sign_mask() - 1);
}

/// `format` must be a floating-point format of one or two bytes.
inline std::uint64_t encode_narrow(NumberFormat format, double value) {
  constexpr int kDoubleFraction = 52;
  constexpr int kDoubleBias = 1023;
  const std::uint64_t sign = (std::bit_cast<std::uint64_t>(value) >> 63) * format.sign_mask();
  if (std::isnan(value)) return sign | (format.sign_mask() - 1);
  const double magnitude = std::abs(value);
  const int lowest = 1 - format.bias();
  const int exponent =
      std::clamp(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> kDoubleFraction) - kDoubleBias, lowest,
                 format.bias() + 2);
  // `anchor` has the same ulp as the result, so adding it rounds `magnitude` and leaves a count of ulps.
  const double anchor = power_of_two(exponent + kDoubleFraction - format.fraction_bits);
  const std::uint64_t units = std::bit_cast<std::uint64_t>(anchor + magnitude) - std::bit_cast<std::uint64_t>(anchor);
  // The leading one of `units`, and any carry from rounding, add to the exponent field.
  const std::uint64_t bits = (static_cast<std::uint64_t>(exponent - lowest) << format.fraction_bits) + units;
  return sign | std::min(bits, format.largest_finite_bits() + (format.has_infinity ? 1 : 0));
}

/// Rounds to nearest, ties to even. Formats without an infinity saturate.
inline std::uint64_t encode(NumberFormat format, double value) {
  if (format.is_integer()) return encode_integer(format, value);
  if (format.bytes == 8) return std::bit_cast<std::uint64_t>(value);
  if (format.bytes == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return encode_narrow(format, value);
}

inline double round_to(NumberFormat format, double value) {
  // Most inputs are small integers, and every floating-point format has normal numbers from 1 to 256.
  const std::uint64_t lost_bits = (1ULL << (52 - format.fraction_bits)) - 1;
  if (!format.is_integer() && (std::bit_cast<std::uint64_t>(value) & lost_bits) == 0 && std::abs(value) >= 1 &&
      std::abs(value) <= 256)
    return value;
  return decode(format, encode(format, value));
}

}  // namespace gemmfuzz
