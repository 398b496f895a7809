#pragma once

#include <cstdint>

namespace gemmfuzz {

/// The values are those of cublasLtEpilogue_t, with one bit for each operation.
enum class Epilogue : std::int32_t {
  none = 1,
  relu = 2,
  bias = 4,
  relu_bias = 6,
  gelu = 32,
  gelu_bias = 36,
  relu_aux = 130,
  relu_aux_bias = 134,
  drelu = 136,
  drelu_bgrad = 152,
  gelu_aux = 160,
  gelu_aux_bias = 164,
  dgelu = 192,
  dgelu_bgrad = 208,
  bgrada = 256,
  bgradb = 512,
};

constexpr bool has_bit(Epilogue epilogue, int bit) { return (static_cast<int>(epilogue) & bit) != 0; }
constexpr bool applies_relu(Epilogue epilogue) { return has_bit(epilogue, 2); }
constexpr bool adds_bias(Epilogue epilogue) { return has_bit(epilogue, 4); }
constexpr bool applies_drelu(Epilogue epilogue) { return has_bit(epilogue, 8); }
constexpr bool sums_result_rows(Epilogue epilogue) { return has_bit(epilogue, 16); }
constexpr bool applies_gelu(Epilogue epilogue) { return has_bit(epilogue, 32); }
constexpr bool applies_dgelu(Epilogue epilogue) { return has_bit(epilogue, 64); }
constexpr bool has_aux(Epilogue epilogue) { return has_bit(epilogue, 128); }
constexpr bool sums_input(Epilogue epilogue) { return has_bit(epilogue, 256 | 512); }
constexpr bool reads_aux(Epilogue epilogue) { return applies_drelu(epilogue) || applies_dgelu(epilogue); }
constexpr bool writes_aux(Epilogue epilogue) { return has_aux(epilogue) && !reads_aux(epilogue); }
constexpr bool aux_is_mask(Epilogue epilogue) {
  return has_aux(epilogue) && (applies_relu(epilogue) || applies_drelu(epilogue));
}
constexpr bool writes_bias(Epilogue epilogue) { return sums_result_rows(epilogue) || sums_input(epilogue); }
constexpr bool has_bias(Epilogue epilogue) { return adds_bias(epilogue) || writes_bias(epilogue); }

/// Returns the required divisor of the aux matrix's leading dimension and stride.
constexpr std::int64_t aux_stride_unit(Epilogue epilogue) { return aux_is_mask(epilogue) ? 128 : 8; }

}  // namespace gemmfuzz
