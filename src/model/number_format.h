#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace gemmfuzz {

/// The bit layout of a real number type. Integer types have no exponent bits.
struct NumberFormat {
  std::uint8_t bytes = 0;
  std::uint8_t exponent_bits = 0;
  std::uint8_t fraction_bits = 0;
  bool has_infinity = false;

  [[nodiscard]] HOST_DEVICE constexpr bool is_integer() const { return exponent_bits == 0; }
  [[nodiscard]] HOST_DEVICE constexpr int digits() const { return fraction_bits + (is_integer() ? 0 : 1); }
  [[nodiscard]] HOST_DEVICE constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] HOST_DEVICE constexpr std::uint64_t sign_mask() const { return 1ULL << (8 * bytes - 1); }
  [[nodiscard]] HOST_DEVICE constexpr std::uint64_t fraction_mask() const { return (1ULL << fraction_bits) - 1; }
  [[nodiscard]] HOST_DEVICE constexpr std::uint64_t exponent_mask() const { return sign_mask() - 1 - fraction_mask(); }
  [[nodiscard]] HOST_DEVICE constexpr std::uint64_t largest_finite_bits() const {
    return has_infinity ? exponent_mask() - 1 : sign_mask() - 2;
  }
};

template <typename To, typename From>
HOST_DEVICE To from_bits(From bits) {
  To value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// The conversion is exact, because a double can represent every value of each format.
HOST_DEVICE inline double decode(NumberFormat format, std::uint64_t bits) {
  if (format.bytes == 8) return from_bits<double>(bits);
  if (format.is_integer()) return format.bytes == 1 ? static_cast<std::int8_t>(bits) : static_cast<std::int32_t>(bits);
  if (format.bytes == 4) return from_bits<float>(static_cast<std::uint32_t>(bits));
  const auto magnitude = static_cast<std::uint32_t>(bits & (format.sign_mask() - 1));
  float value = 0;
  if (magnitude > format.largest_finite_bits()) {
    const bool infinite = format.has_infinity && magnitude == format.exponent_mask();
    value = from_bits<float>(infinite ? 0x7F800000U : 0x7FC00000U);
  } else {
    // When shifted into a float, the value differs only by the exponent bias. This also holds for subnormals.
    value = from_bits<float>(magnitude << (23 - format.fraction_bits)) *
            from_bits<float>(static_cast<std::uint32_t>(254 - format.bias()) << 23);
  }
  // The sign is applied without a branch, which a CPU would mispredict half of the time.
  const auto sign = static_cast<std::uint32_t>(bits >> (8 * format.bytes - 1)) << 31;
  return from_bits<float>(from_bits<std::uint32_t>(value) | sign);
}

}  // namespace gemmfuzz
