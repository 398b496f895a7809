#include "model/type_combinations.h"

#include <algorithm>
#include <vector>

namespace gemmfuzz {
namespace {

std::vector<TypeCombination> make_type_combinations() {
  using enum DataType;
  std::vector<TypeCombination> all;
  const auto add = [&](DataType input, DataType output, std::initializer_list<ComputeType> computes) {
    for (const ComputeType compute : computes) all.push_back({input, input, output, output, compute});
  };
  const auto single = {ComputeType::f32,      ComputeType::f32_pedantic, ComputeType::fast_tf32,
                       ComputeType::fast_f16, ComputeType::fast_bf16,    ComputeType::bf16x9};
  const auto wide = {ComputeType::f64, ComputeType::f64_pedantic, ComputeType::fixed_point};
  const auto mixed = {ComputeType::f32, ComputeType::f32_pedantic};
  add(f32, f32, single);
  add(f64, f64, wide);
  add(f16, f16, {ComputeType::f32, ComputeType::f32_pedantic, ComputeType::f16, ComputeType::f16_pedantic});
  add(f16, f32, mixed);
  add(bf16, bf16, mixed);
  add(bf16, f32, mixed);
  add(c32, c32, single);
  add(c64, c64, wide);
  add(i8, i32, {ComputeType::i32, ComputeType::i32_pedantic});
  add(i8, f32, mixed);
  add(i8, i8, {ComputeType::i32, ComputeType::i32_pedantic});
  for (const auto& [a, b] : {std::pair{e4m3, e4m3}, {e4m3, e5m2}, {e5m2, e4m3}}) {
    for (const DataType c : {bf16, f16, f32}) all.push_back({a, b, c, c, ComputeType::f32});
    for (const DataType c : {bf16, f16}) {
      all.push_back({a, b, c, e4m3, ComputeType::f32});
      if (a != b) all.push_back({a, b, c, e5m2, ComputeType::f32});
    }
  }
  return all;
}

bool has_uniform_default_types(const TypeCombination& types) {
  return types.a == types.b && types.a == types.out && types.compute == get_default_compute_type(types.a, types.out);
}

bool is_blas_type(DataType type) { return !is_integer(type) && get_format(type).bytes >= 4; }

}  // namespace

std::span<const TypeCombination> get_type_combinations() {
  static const std::vector<TypeCombination> all = make_type_combinations();
  return all;
}

bool is_documented(Op op, const TypeCombination& combination) {
  if (!std::ranges::contains(get_type_combinations(), combination)) return false;
  if (op == Op::lt) return true;
  if (is_fp8(combination.a) || combination.out == DataType::i8) return false;
  if (op == Op::gemv) return has_uniform_default_types(combination) && is_blas_type(combination.a);
  if (is_gemv(op))
    return !is_integer(combination.a) &&
           combination.compute == get_default_compute_type(combination.a, combination.out);
  if (!is_grouped(op)) return true;
  if (is_complex(combination.a) || combination.a != combination.out) return false;
  return has_uniform_default_types(combination) || combination.compute == ComputeType::f64_pedantic ||
         (combination.a == DataType::f32 &&
          (combination.compute == ComputeType::f32_pedantic || combination.compute == ComputeType::fast_tf32));
}

bool has_routine(const Call& call, EntryPoint api) {
  const TypeCombination types = get_type_combination(call);
  if (call.op == Op::lt || api == EntryPoint::ex) return true;
  if (!is_documented(call.op, types)) return false;
  if (is_gemv(call.op)) return true;
  switch (api) {
    case EntryPoint::typed_ex: return call.op == Op::gemm && call.compute == ComputeType::f32;
    case EntryPoint::gauss:
      return has_uniform_default_types(types) && is_complex(call.type) &&
             (call.op == Op::gemm || (call.op == Op::gemm_strided && call.type == DataType::c32));
    default: return call.compute == ComputeType::f16 || (has_uniform_default_types(types) && is_blas_type(call.type));
  }
}

DataType get_default_output_type(DataType input) {
  if (is_fp8(input)) return DataType::bf16;
  return input == DataType::i8 ? DataType::i32 : input;
}

ComputeType get_default_compute_type(DataType input, DataType output) {
  if (is_integer(output)) return ComputeType::i32;
  return get_format(input).bytes == 8 ? ComputeType::f64 : ComputeType::f32;
}

DataType scale_type(const Call& call) {
  if (is_complex(call.type)) return call.type;
  switch (call.compute) {
    case ComputeType::f16:
    case ComputeType::f16_pedantic: return DataType::f16;
    case ComputeType::f64:
    case ComputeType::f64_pedantic:
    case ComputeType::fixed_point: return DataType::f64;
    case ComputeType::i32:
    case ComputeType::i32_pedantic: return call.out == DataType::i8 ? DataType::f32 : DataType::i32;
    default: return DataType::f32;
  }
}

}  // namespace gemmfuzz
