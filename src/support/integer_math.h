#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gemmfuzz {

inline constexpr std::int64_t kKiB = 1LL << 10;
inline constexpr std::int64_t kMiB = 1LL << 20;
inline constexpr std::int64_t kGiB = 1LL << 30;

/// The maximum of `saturating_multiply`. It exceeds any memory size, and a few such values add without overflow.
inline constexpr std::int64_t kSaturationLimit = 1LL << 56;

constexpr std::int64_t saturating_multiply(std::int64_t left, std::int64_t right) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? kSaturationLimit : std::min(product, kSaturationLimit);
}

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t unit) { return (value + unit - 1) / unit; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) { return ceil_div(value, unit) * unit; }
constexpr std::int64_t round_down(std::int64_t value, std::int64_t unit) { return value / unit * unit; }

/// Returns the largest power of two, up to `limit`, that divides `value`.
constexpr std::int64_t get_alignment(std::int64_t value, std::int64_t limit) {
  return 1LL << std::countr_zero(static_cast<std::uint64_t>(value | limit));
}

/// Returns the bit width of a non-negative `value`.
constexpr int bit_count(std::int64_t value) { return 64 - std::countl_zero(static_cast<std::uint64_t>(value)); }

/// `exponent` must be that of a normal double. std::ldexp is too slow for the oracle's inner loops.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

}  // namespace gemmfuzz
