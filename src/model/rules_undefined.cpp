#include <climits>
#include <cmath>

#include "model/keys.h"
#include "model/layout.h"
#include "model/rules.h"
#include "model/type_combinations.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

std::string_view check_operand(const Call& call, OperandRole role) {
  const OperandLayout layout = get_layout(call, role);
  if (layout.strides[2] < 0) return "a negative stride is not documented";
  if (layout.align != kAlignToGuardPage &&
      (!std::has_single_bit(static_cast<std::uint64_t>(layout.align)) || layout.align < get_size(layout.type))) {
    return "an alignment must be a power of two, and at least the size of an element";
  }
  if (is_output(call, role) && !layout.is_empty() &&
      (layout.overlaps_itself() || (layout.sizes[2] > 1 && layout.strides[2] == 0))) {
    return "members of an output must not overlap; raise its stride";
  }
  if (role > OperandRole::c && layout.overlaps_itself())
    return "members of a side operand must not overlap; raise its stride";
  return {};
}

/// The library cannot read the pointers in a pointer array, so it infers their alignment from k.
std::string_view check_batch_pointer_alignment(const Call& call) {
  if (!uses_pointer_arrays(call)) return {};
  if (call.op == Op::lt) {
    return misses_alignment_requirement(call) ? "int8 and FP8 members of a pointer array must be aligned" : "";
  }
  const std::int64_t depth = get_problem_size(call).depth;
  const bool is_fast = call.math == MathMode::tf32 || call.math == MathMode::tensor_op ||
                       call.algo >= kTensorOpGemmAlgo || call.compute >= ComputeType::fast_f16;
  std::int64_t required_alignment = call.type == DataType::i8 ? 4 : 1;
  if (get_size(call.type) == 2 || is_fast) {
    // The documented rule for GEMV refers to k, which GEMV does not have, so the strictest case is assumed.
    const bool strictest = is_gemv(call.op) || depth * get_size(call.type) % 16 == 0;
    required_alignment = strictest ? 16 : std::max(required_alignment, get_alignment(depth * get_size(call.type), 4));
  }
  for (const OperandRole role : {OperandRole::a, OperandRole::b, OperandRole::d}) {
    if (pointer_alignment(call, role) < required_alignment)
      return "members of a pointer array must be aligned as k implies";
  }
  return {};
}

std::string_view check_group(const Call& call) {
  for (const OperandRole role : {OperandRole::a, OperandRole::b, OperandRole::c, OperandRole::d, OperandRole::bias,
                                 OperandRole::aux, OperandRole::alpha}) {
    if (!has_operand(call, role)) continue;
    if (const std::string_view reason = check_operand(call, role); !reason.empty()) return reason;
  }
  return check_batch_pointer_alignment(call);
}

std::string_view check_scalars(const Call& call) {
  if (call.op != Op::lt && has_alpha_vector(call.scalars)) return "only lt takes alpha as a vector";
  const NumberFormat format = get_format(scale_type(call));
  for (const double scalar : {call.alpha, call.alpha_im, call.beta, call.beta_im, call.alpha2, call.beta2}) {
    if (format.is_integer() && scalar != std::rint(scalar))
      return "alpha and beta must be integers for integer products";
    if (2 * std::abs(scalar) > largest_finite(format)) return "alpha and beta must fit the scale type";
  }
  const auto is_zero_or_one = [](double scalar) { return scalar == 0 || scalar == 1; };
  if (call.op == Op::lt && call.out == DataType::i32 &&
      (!is_zero_or_one(call.alpha) || !is_zero_or_one(call.beta) || has_alpha_vector(call.scalars))) {
    return "lt takes only 0 and 1 as alpha and beta for an i32 result";
  }
  return {};
}

std::string_view check_lt_options(const Call& call) {
  if (call.in_place && call.type_c != call.out) return "C and D differ in type, so they need inplace=0";
  if (call.epilogue != Epilogue::none && (is_complex(call.type) || is_integer(call.type))) {
    return "epilogues are not defined for complex or integer types";
  }
  if (!get_problem_size(call).has_output() && (writes_bias(call.epilogue) || call.amax || call.amax_aux)) {
    return "a sum or maximum over an empty result is not defined";
  }
  if (call.scaling != ScaleMode::tensor && call.batch != 1)
    return "the batch layout of vector and block scales is not documented";
  if (has_block_scales(call.scaling) && (call.m % 4 != 0 || call.n % 4 != 0))
    return "block scales need m and n to be multiples of 4";
  if (has_block_scales(call.scaling) && sums_input(call.epilogue))
    return "how block scales enter an input's sum is not documented";
  if (call.pointer_arrays && (call.epilogue != Epilogue::none || has_alpha_vector(call.scalars) ||
                              call.scaling != ScaleMode::tensor || call.amax)) {
    return "pointer arrays allow only scalar factors and no epilogue";
  }
  if (call.heuristic == kImplicitHeuristic && call.reduce != ReductionPolicy::any)
    return "reduce needs an explicit heuristic query";
  if (call.align_scale != kDefaultAlignment) {
    if (const std::string_view reason = check_operand(call, OperandRole::scale_a); !reason.empty()) return reason;
    const std::int64_t alignment =
        std::min(pointer_alignment(call, OperandRole::scale_a), pointer_alignment(call, OperandRole::scale_b));
    if (call.scaling != ScaleMode::tensor && alignment < 16)
      return "vector and block scales must be aligned to 16 bytes";
  }
  // The heuristic reads the aux pointer from the descriptor, but cublasLtMatmulAlgoCheck has no documented alignment
  // check.
  if (has_aux(call.epilogue) && (call.algo_id != kNoAlgoId || call.tweak != 0) &&
      pointer_alignment(call, OperandRole::aux) < 16) {
    return "an explicit algorithm may need the aux matrix to be aligned to 16 bytes";
  }
  return {};
}

}  // namespace

bool overflows_blas_vector(const Call& call) {
  if (!is_gemv(call.op)) return false;
  const ProblemSize size = get_problem_size(call);
  return std::max(saturating_multiply(size.depth - 1, std::abs(call.incx)),
                  saturating_multiply(size.rows - 1, std::abs(call.incy))) >= INT_MAX;
}

std::string_view find_cblas_incompatibility(const Call& call) {
  if (call.op == Op::lt || !is_documented(Op::gemv, get_type_combination(call)))
    return "CBLAS has only gemm and gemv, on f32, f64, c32 and c64";
  if (find_rule_violation(call)) return "CBLAS returns no status, so invalid calls are not issued";
  if (get_key<&Call::index_bits>().get_default(call) > 32 || overflows_blas_vector(call))
    return "CBLAS counts sizes, and the span of a vector, in 32 bits";
  return {};
}

std::string_view find_undefined(const Call& call, const TargetInfo& target_info) {
  if (!has_routine(call, call.api))
    return "cuBLAS has no such routine for these types; check type, out, compute and api";
  if (call.index_bits < get_key<&Call::index_bits>().get_default(call)) return "a size past 2^31-1 needs index=64";
  if (call.op == Op::lt && call.batch > INT_MAX) return "lt counts its batch in 32 bits";
  if (target_info.sm_count > 0 && call.sm_count > target_info.sm_count) return "sm_count must not exceed the card's";
  if (call.graph && (call.algo == kAutotuneGemmAlgo || is_grouped(call.op))) {
    return "capturing autotuned and grouped calls in a graph is not documented";
  }
  if (call.twice && (call.algo == kAutotuneGemmAlgo || asks_for_fixed_point(call))) {
    return "autotuned and emulated calls need not repeat bit for bit";
  }
  for (const std::string_view reason : {check_group(call), call.groups > 1 ? check_group(get_group(call, 1)) : "",
                                        check_scalars(call), call.op == Op::lt ? check_lt_options(call) : ""}) {
    if (!reason.empty()) return reason;
  }
  return {};
}

}  // namespace gemmfuzz
