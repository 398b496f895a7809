#include "model/precision_model.h"

#include <algorithm>
#include <cstdlib>

#include "model/layout.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr int kDefaultFixedPointBits = 55;

/// Returns the integer value of the target's environment variable `name`, or -1 if it is not set.
long get_environment_integer(const TargetInfo& target_info, const char* name) {
  if (target_info.environment.empty()) return -1;
  const auto found = target_info.environment.find(name);
  return found == target_info.environment.end() ? -1 : std::strtol(found->second.c_str(), nullptr, 10);
}

bool is_pedantic(const Call& call) {
  return call.compute == ComputeType::f16_pedantic || call.compute == ComputeType::f32_pedantic ||
         call.compute == ComputeType::f64_pedantic ||
         (call.api == EntryPoint::typed && call.math == MathMode::pedantic);
}

void allow_sums_in(PrecisionModel& model, NumberFormat format) {
  model.sum_digits = std::min(model.sum_digits, format.digits());
  model.term_error += format.is_integer() ? 0 : power_of_two(-format.digits());
  model.sum_largest = std::min(model.sum_largest, largest_finite(format));
  model.sum_smallest = std::max(model.sum_smallest, smallest_normal(format));
}

/// Each addition may truncate once on aligning an operand and once on storing the sum.
void allow_tensor_cores(PrecisionModel& model, int fraction_bits) {
  model.term_error += 2 * power_of_two(-fraction_bits);
}

void allow_narrow_inputs(PrecisionModel& model, const Call& call, const TargetInfo& target_info) {
  const bool to_half = call.compute == ComputeType::fast_f16 || call.math == MathMode::tensor_op ||
                       (call.algo >= kTensorOpGemmAlgo && call.algo != kAutotuneGemmAlgo);
  const bool to_tf32 = call.compute == ComputeType::fast_tf32 || call.math == MathMode::tf32 ||
                       get_environment_integer(target_info, "NVIDIA_TF32_OVERRIDE") > 0;
  const bool to_bf16 = call.compute == ComputeType::fast_bf16;
  if (to_half || to_tf32 || to_bf16) {
    model.input_digits = get_format(to_bf16 ? DataType::bf16 : DataType::f16).digits();
    model.input_error = power_of_two(1 - model.input_digits);  // Truncation, not rounding.
    model.input_largest = largest_finite(get_format(to_half ? DataType::f16 : DataType::bf16));
    if (to_half) model.input_smallest = smallest_normal(get_format(DataType::f16));
    allow_tensor_cores(model, 23);
  }
  if (call.compute == ComputeType::bf16x9 || call.math == MathMode::bf16x9 ||
      get_environment_integer(target_info, "CUBLAS_EMULATE_SINGLE_PRECISION") > 0) {
    model.is_emulated = true;
    model.input_largest = std::min(model.input_largest, largest_finite(get_format(DataType::bf16)));
    model.sum_digits = std::min(model.sum_digits, 23);  // Slices of opposite sign can double the magnitudes.
    // The last slice of an input is up to 2^24 times smaller than the input, and may be flushed to zero.
    model.input_smallest = std::max(model.input_smallest, 0x1p24 * smallest_normal(get_format(DataType::bf16)));
    for (int product = 0; product < 9; ++product) allow_tensor_cores(model, 23);
  }
}

void allow_fixed_point(PrecisionModel& model, const Call& call, const TargetInfo& target_info) {
  if (!asks_for_fixed_point(call) && get_environment_integer(target_info, "CUBLAS_EMULATE_DOUBLE_PRECISION") <= 0) {
    return;
  }
  model.is_emulated = true;
  long bits = call.mantissa_bits;
  if (const long forced = get_environment_integer(target_info, "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT");
      forced > 0) {
    bits = bits > 0 ? std::min(bits, forced) : forced;
  }
  const bool is_dynamic = bits == 0;
  const auto retained_bits = static_cast<int>(is_dynamic ? kDefaultFixedPointBits : std::min(bits, 512L));
  // Two inputs are truncated by up to 4 units each, and one product of low slices is dropped for each slice.
  const double error = static_cast<double>(8 + 16 * ceil_div(retained_bits, 7)) * power_of_two(-retained_bits);
  // Dynamic control adds bits until the error is relative to the largest term, not the largest inputs.
  (is_dynamic ? model.term_error : model.fixed_point_error) += error;
  model.row_digits = std::max(retained_bits / 2 - 8, 0);
}

}  // namespace

PrecisionModel get_precision_model(const Call& call, const TargetInfo& target_info) {
  const NumberFormat input = get_format(call.type);
  const bool sums_integers = call.compute == ComputeType::i32 || call.compute == ComputeType::i32_pedantic;
  const NumberFormat accumulator = get_format(sums_integers ? DataType::i32 : scale_type(call));
  PrecisionModel model;
  model.input_largest = 2 * std::max(largest_finite(input), largest_finite(get_format(call.type_b)));
  model.input_smallest = std::max(smallest_normal(input), smallest_normal(get_format(call.type_b)));
  model.sum_digits = accumulator.digits();
  model.sum_largest = largest_finite(accumulator);
  allow_sums_in(model, accumulator);
  model.is_gauss = is_complex(call.type) && (call.api == EntryPoint::gauss || !is_pedantic(call));
  // A three-multiplication form adds the two components of an input.
  if (model.is_gauss) model.input_largest = largest_finite(input);
  if (sums_integers) return model;

  constexpr int kBlackwell = 100;
  if (is_fp8(call.type) && target_info.compute_capability < kBlackwell) {
    constexpr int kHopperFp8FractionBits = 13;
    model.sum_digits = kHopperFp8FractionBits;
    allow_tensor_cores(model, kHopperFp8FractionBits);
  } else if (input.bytes < 4) {
    allow_tensor_cores(model, 23);
  } else if (input.bytes == 4) {
    allow_narrow_inputs(model, call, target_info);
  } else {
    allow_fixed_point(model, call, target_info);
  }

  constexpr long kNanSupportBit = 2;
  model.propagates_nan =
      !model.is_emulated ||
      (get_environment_integer(target_info, "CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK") & kNanSupportBit) != 0;
  constexpr std::int64_t kSchemesInOutputType = 1 | 4;
  const NumberFormat partial = get_format(call.type_c);
  if (partial.digits() < accumulator.digits() &&
      (call.reduce == ReductionPolicy::any || (call.reduction & kSchemesInOutputType) != 0)) {
    allow_sums_in(model, partial);
    // A split-K partial sum is rounded when it is stored, and again when it is added.
    model.term_error += power_of_two(-partial.digits());
  }
  return model;
}

}  // namespace gemmfuzz
