#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/rounding.h"

namespace gemmfuzz {

/// In shrinking order. `mask` and `address` are types of auxiliary operands and do not appear in case lines.
enum class DataType : std::uint8_t { f32, f64, f16, bf16, c32, c64, i8, i32, e4m3, e5m2, mask, address };

struct TypeInfo {
  std::string_view name;
  NumberFormat format;
  int components;
  int cuda_code;  ///< cudaDataType_t
  char blas_letter;
  std::string_view cuda_name;  ///< The cudaDataType_t enumerator without its CUDA_ prefix.
  std::string_view cpp_name;   ///< The C++ type of one component.
};

inline constexpr std::array kTypes = {
    TypeInfo{"f32", {4, 8, 23, true}, 1, 0, 'S', "R_32F", "float"},
    TypeInfo{"f64", {8, 11, 52, true}, 1, 1, 'D', "R_64F", "double"},
    TypeInfo{"f16", {2, 5, 10, true}, 1, 2, 'H', "R_16F", "__half"},
    TypeInfo{"bf16", {2, 8, 7, true}, 1, 14, 'T', "R_16BF", "__nv_bfloat16"},
    TypeInfo{"c32", {4, 8, 23, true}, 2, 4, 'C', "C_32F", "float"},
    TypeInfo{"c64", {8, 11, 52, true}, 2, 5, 'Z', "C_64F", "double"},
    TypeInfo{"i8", {1, 0, 7, false}, 1, 3, '-', "R_8I", "int8_t"},
    TypeInfo{"i32", {4, 0, 31, false}, 1, 10, '-', "R_32I", "int32_t"},
    TypeInfo{"e4m3", {1, 4, 3, false}, 1, 28, '-', "R_8F_E4M3", "__nv_fp8_e4m3"},
    TypeInfo{"e5m2", {1, 5, 2, true}, 1, 29, '-', "R_8F_E5M2", "__nv_fp8_e5m2"},
    TypeInfo{"mask", {1, 0, 7, false}, 1, -1, '-', "", "uint8_t"},
    TypeInfo{"address", {8, 0, 63, false}, 1, -1, '-', "", ""},
};
inline constexpr std::size_t kNumberTypeCount = static_cast<std::size_t>(DataType::mask);

constexpr const TypeInfo& info(DataType type) { return kTypes[static_cast<std::size_t>(type)]; }
constexpr NumberFormat get_format(DataType type) { return info(type).format; }
constexpr std::int64_t get_size(DataType type) { return std::int64_t{get_format(type).bytes} * info(type).components; }
constexpr bool is_complex(DataType type) { return info(type).components == 2; }
constexpr bool is_integer(DataType type) { return get_format(type).is_integer(); }
constexpr bool is_fp8(DataType type) { return get_size(type) == 1 && !is_integer(type); }

}  // namespace gemmfuzz
