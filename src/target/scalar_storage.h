#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstring>

#include "model/types.h"

namespace gemmfuzz {

/// The in-memory representation of one element of any `DataType`.
struct alignas(16) ScalarStorage {
  std::array<std::byte, 16> bytes{};
};

inline void store(void* to, DataType type, std::complex<double> number) {
  const NumberFormat format = get_format(type);
  const std::array bits = {encode(format, number.real()), encode(format, number.imag())};
  std::memcpy(to, bits.data(), format.bytes);
  if (is_complex(type)) std::memcpy(static_cast<std::byte*>(to) + format.bytes, &bits[1], format.bytes);
}

inline std::complex<double> load(const void* from, DataType type) {
  const NumberFormat format = get_format(type);
  std::array<std::uint64_t, 2> bits{};
  std::memcpy(bits.data(), from, format.bytes);
  if (is_complex(type)) std::memcpy(&bits[1], static_cast<const std::byte*>(from) + format.bytes, format.bytes);
  return {decode(format, bits[0]), decode(format, bits[1])};
}

inline ScalarStorage make_scalar(DataType type, std::complex<double> number) {
  ScalarStorage element;
  store(&element, type, number);
  return element;
}

}  // namespace gemmfuzz
