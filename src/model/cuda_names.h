#pragma once

// The enumerator names in cuBLAS's headers and logs, without their prefixes.

#include <array>
#include <string_view>
#include <utility>

#include "model/call.h"

namespace gemmfuzz {

inline constexpr auto kComputeNames = std::to_array<std::pair<ComputeType, std::string_view>>({
    {ComputeType::f16, "16F"},
    {ComputeType::f16_pedantic, "16F_PEDANTIC"},
    {ComputeType::f32, "32F"},
    {ComputeType::f32_pedantic, "32F_PEDANTIC"},
    {ComputeType::f64, "64F"},
    {ComputeType::f64_pedantic, "64F_PEDANTIC"},
    {ComputeType::i32, "32I"},
    {ComputeType::i32_pedantic, "32I_PEDANTIC"},
    {ComputeType::fast_f16, "32F_FAST_16F"},
    {ComputeType::fast_bf16, "32F_FAST_16BF"},
    {ComputeType::fast_tf32, "32F_FAST_TF32"},
    {ComputeType::bf16x9, "32F_EMULATED_16BFX9"},
    {ComputeType::fixed_point, "64F_EMULATED_FIXEDPOINT"},
});

inline constexpr auto kMathNames = std::to_array<std::pair<MathMode, std::string_view>>({
    {MathMode::standard, "DEFAULT_MATH"},
    {MathMode::tensor_op, "TENSOR_OP_MATH"},
    {MathMode::pedantic, "PEDANTIC_MATH"},
    {MathMode::tf32, "TF32_TENSOR_OP_MATH"},
    {MathMode::bf16x9, "FP32_EMULATED_BF16X9_MATH"},
    {MathMode::fixed_point, "FP64_EMULATED_FIXEDPOINT_MATH"},
});

}  // namespace gemmfuzz
