#include "model/cublas_attributes.h"

namespace gemmfuzz {
namespace {

constexpr int kEager = 2;

class AttributeList {
 public:
  explicit AttributeList(const Call& call) : call_(&call) {}

  template <typename Field>
  void add(std::string_view name, int id, Field value, Field default_value = {}) {
    if (value != default_value) attributes_.push_back({name, id, sizeof value, static_cast<std::int64_t>(value)});
  }
  void add_pointer(std::string_view name, int id, OperandRole role) {
    if (has_operand(*call_, role)) attributes_.push_back({name, id, sizeof(void*), 0, role});
  }
  std::vector<Attribute> take() { return std::move(attributes_); }

 private:
  const Call* call_;
  std::vector<Attribute> attributes_;
};

std::int32_t get_scale_mode_code(ScaleMode scaling, ScaleMode square_block_mode) {
  constexpr std::int32_t kOuterVector = 3;
  constexpr std::int32_t kVector128 = 4;
  constexpr std::int32_t kBlock128 = 5;
  if (scaling == ScaleMode::tensor) return 0;
  if (scaling == ScaleMode::outer) return kOuterVector;
  return scaling == square_block_mode ? kBlock128 : kVector128;
}

MemoryOrder get_memory_order(const Call& call, OperandRole role) {
  if (role == OperandRole::a) return call.order_a;
  return role == OperandRole::b ? call.order_b : call.order_c;
}

}  // namespace

HandleSettings handle_settings(const Call& call) {
  constexpr int kDisallowReducedPrecisionReduction = 16;
  const int reduction = call.reduce == ReductionPolicy::compute ? kDisallowReducedPrecisionReduction : 0;
  return {{
      {"cublasSetMathMode", "cublasMath_t", static_cast<int>(call.math) | reduction},
      {"cublasSetSmCountTarget", "int", static_cast<int>(call.sm_count)},
      {"cublasSetEmulationStrategy", "cublasEmulationStrategy_t", call.eager ? kEager : 0},
      {"cublasSetFixedPointEmulationMantissaControl", "cudaEmulationMantissaControl", call.mantissa_bits > 0 ? 1 : 0},
      {"cublasSetFixedPointEmulationMaxMantissaBitCount", "int", static_cast<int>(call.mantissa_bits)},
  }};
}

std::vector<Attribute> operation_attributes(const Call& call) {
  AttributeList list(call);
  list.add("TRANSA", 3, call.transa);
  list.add("TRANSB", 4, call.transb);
  list.add("POINTER_MODE", 2, call.scalars);
  list.add("EPILOGUE", 7, call.epilogue, Epilogue::none);
  list.add_pointer("BIAS_POINTER", 8, OperandRole::bias);
  list.add("BIAS_BATCH_STRIDE", 10, call.batch == 1 ? 0 : call.stride_bias);
  list.add("ALPHA_VECTOR_BATCH_STRIDE", 14, call.stride_alpha);
  list.add("SM_COUNT_TARGET", 15, static_cast<std::int32_t>(call.sm_count));
  list.add_pointer("A_SCALE_POINTER", 17, OperandRole::scale_a);
  list.add_pointer("B_SCALE_POINTER", 18, OperandRole::scale_b);
  list.add_pointer("C_SCALE_POINTER", 19, OperandRole::scale_c);
  list.add_pointer("D_SCALE_POINTER", 20, OperandRole::scale_d);
  list.add_pointer("AMAX_D_POINTER", 21, OperandRole::amax);
  list.add("FAST_ACCUM", 25, call.fast_accum);
  if (call.type_bias != kDefaultBiasType)
    list.add("BIAS_DATA_TYPE", 26, info(get_layout(call, OperandRole::bias).type).cuda_code, -1);
  list.add("A_SCALE_MODE", 31, get_scale_mode_code(call.scaling, ScaleMode::block_a));
  list.add("B_SCALE_MODE", 32, get_scale_mode_code(call.scaling, ScaleMode::block_b));
  if (!has_aux(call.epilogue)) return list.take();

  list.add_pointer("EPILOGUE_AUX_POINTER", 11, OperandRole::aux);
  list.add("EPILOGUE_AUX_LD", 12, call.ld_aux);
  list.add("EPILOGUE_AUX_BATCH_STRIDE", 13, call.batch == 1 ? 0 : call.stride_aux);
  list.add_pointer("EPILOGUE_AUX_SCALE_POINTER", 23, OperandRole::scale_aux);
  list.add_pointer("EPILOGUE_AUX_AMAX_POINTER", 24, OperandRole::amax_aux);
  if (is_fp8(call.type) && !aux_is_mask(call.epilogue))
    list.add("EPILOGUE_AUX_DATA_TYPE", 22, info(call.type_aux).cuda_code, -1);
  return list.take();
}

std::vector<Attribute> emulation_attributes(const Call& call) {
  AttributeList list(call);
  list.add("STRATEGY", 0, call.eager ? kEager : 0);
  list.add("FIXEDPOINT_MANTISSA_CONTROL", 2, call.mantissa_bits > 0 ? 1 : 0);
  list.add("FIXEDPOINT_MAX_MANTISSA_BIT_COUNT", 3, static_cast<std::int32_t>(call.mantissa_bits));
  return list.take();
}

std::vector<Attribute> matrix_attributes(const Call& call, OperandRole role) {
  AttributeList list(call);
  list.add("ORDER", 1, static_cast<std::int32_t>(get_memory_order(call, role)));
  list.add("BATCH_COUNT", 5, static_cast<std::int32_t>(call.batch), 1);
  list.add("BATCH_MODE", 8, call.pointer_arrays ? 1 : 0);
  if (call.batch != 1 && !call.pointer_arrays) list.add("STRIDED_BATCH_OFFSET", 6, get_layout(call, role).strides[2]);
  return list.take();
}

std::array<std::int64_t, 2> described_shape(const Call& call, OperandRole role) {
  const auto [length, lines] = stored_shape(call, role);
  return get_memory_order(call, role) == MemoryOrder::column ? std::array{length, lines} : std::array{lines, length};
}

}  // namespace gemmfuzz
