#include <algorithm>

#include "model/layout.h"
#include "model/rules.h"
#include "model/type_combinations.h"

namespace gemmfuzz {
namespace {

using RuleViolation = std::optional<ContractResult>;

RuleViolation invalid_value(ArgumentRule rule, std::string_view text) {
  return ContractResult{ExpectedOutcome::must_refuse, text, rule, true};
}
RuleViolation require_any_error(ArgumentRule rule, std::string_view text) {
  return ContractResult{ExpectedOutcome::must_refuse, text, rule, false};
}
RuleViolation make_undefined(std::string_view text) { return ContractResult{ExpectedOutcome::undefined, text}; }

bool is_operation(Transpose op) { return op >= Transpose::n && op <= Transpose::c; }

bool is_ld_too_small(const Call& call, OperandRole role, std::int64_t ld) {
  return ld < std::max<std::int64_t>(1, stored_shape(call, role).length);
}

RuleViolation check_blas_shape(const Call& call) {
  if (call.m < 0 || call.n < 0 || call.k < 0)
    return invalid_value(ArgumentRule::size, "m, n and k must not be negative");
  if (call.batch < 0) return invalid_value(ArgumentRule::batch, "batch must not be negative");
  if (!is_operation(call.transa) || !is_operation(call.transb))
    return invalid_value(ArgumentRule::operation, "an operation must be N, T or C");
  if (is_ld_too_small(call, OperandRole::a, call.lda))
    return invalid_value(ArgumentRule::lda, "lda must be at least 1 and the rows of A");
  if (is_gemv(call.op)) {
    if (call.incx != 0 && call.incy != 0) return std::nullopt;
    constexpr std::string_view kRule = "incx and incy must not be 0";
    return call.op == Op::gemv ? invalid_value(ArgumentRule::increment, kRule) : make_undefined(kRule);
  }
  if (is_ld_too_small(call, OperandRole::b, call.ldb))
    return invalid_value(ArgumentRule::ldb, "ldb must be at least 1 and the rows of B");
  if (is_ld_too_small(call, OperandRole::d, call.ldc))
    return invalid_value(ArgumentRule::ldc, "ldc must be at least 1 and m");
  return std::nullopt;
}

RuleViolation check_null(const Call& call) {
  if (call.null == NullArgument::none) return std::nullopt;
  const bool checks_scalars =
      call.op == Op::gemm || call.op == Op::lt || (call.api == EntryPoint::ex && !is_grouped(call.op));
  const ProblemSize size = get_problem_size(call);
  const bool is_needed = size.has_output() && size.depth > 0 && !has_alpha_vector(call.scalars);
  if (call.null != NullArgument::c && checks_scalars && is_needed)
    return ContractResult{ExpectedOutcome::must_refuse, "alpha and beta must not be null", ArgumentRule::null,
                          call.op != Op::lt};
  // With alpha = 0 and beta = 1, the BLAS returns early without accessing C.
  const bool skips_c = call.alpha == 0 && call.alpha_im == 0 && call.beta == 1 && call.beta_im == 0;
  if (call.null == NullArgument::c && call.op == Op::gemm && call.beta != 0 && is_needed && !skips_c) {
    return invalid_value(ArgumentRule::null, "C must not be null when beta is not 0");
  }
  return make_undefined("the manual lists no status for this null pointer");
}

/// cuBLAS accepts more combinations than it documents, so only contradictory types must be rejected.
RuleViolation check_types(const Call& call) {
  if (call.op != Op::lt && call.api != EntryPoint::ex) return std::nullopt;
  if (is_documented(call.op, get_type_combination(call))) return std::nullopt;
  const bool wide_compute = call.compute == ComputeType::f64 || call.compute == ComputeType::f64_pedantic;
  const bool integer_compute = call.compute == ComputeType::i32 || call.compute == ComputeType::i32_pedantic;
  const bool contradicts =
      (call.type != call.type_b && !is_fp8(call.type)) || is_complex(call.type) != is_complex(call.out) ||
      (wide_compute && get_format(call.type).bytes != 8) || (integer_compute && !is_integer(call.type));
  if (contradicts && get_problem_size(call).has_output() && call.k > 0)
    return require_any_error(ArgumentRule::types, "the types must be a documented combination");
  return make_undefined("the manual does not list these types for this operation; check type, out and compute");
}

RuleViolation check_modes(const Call& call) {
  const auto math = static_cast<int>(call.math);
  if (math < 0 || math >= 32) return invalid_value(ArgumentRule::math, "math must be a cublasMath_t");
  if (call.math > MathMode::bf16x9 && call.math != MathMode::fixed_point)
    return make_undefined("math is not a named mode");
  const bool is_named_algo = (call.algo >= kDefaultGemmAlgo && call.algo <= 23) ||
                             (call.algo >= kTensorOpGemmAlgo && call.algo <= 115) || call.algo == kAutotuneGemmAlgo;
  if (!is_named_algo) return require_any_error(ArgumentRule::algo, "algo must be a cublasGemmAlgo_t");
  if (is_grouped(call.op) && call.scalars == PointerMode::device) {
    return require_any_error(ArgumentRule::scalars, "grouped calls take alpha and beta on the host only");
  }
  return std::nullopt;
}

RuleViolation check_lt(const Call& call) {
  if (call.m < 0 || call.n < 0 || call.k < 0 || call.batch < 0) return make_undefined("lt sizes are unsigned");
  if (!is_operation(call.transa) || !is_operation(call.transb)) return make_undefined("an operation must be N, T or C");
  const bool is_empty = !get_problem_size(call).has_output() || call.k == 0;
  const auto make_violation = [&](ArgumentRule rule, std::string_view text) {
    return is_empty ? make_undefined(text) : require_any_error(rule, text);
  };
  if (!is_fp8(call.type) && (call.scale_a != 1 || call.scale_b != 1))
    return make_violation(ArgumentRule::scale, "only FP8 operands take scales");
  const bool broadcasts_c = !call.in_place && call.ldc == 0;
  if (is_ld_too_small(call, OperandRole::a, call.lda) || is_ld_too_small(call, OperandRole::b, call.ldb) ||
      is_ld_too_small(call, OperandRole::d, call.ldd) ||
      (is_ld_too_small(call, OperandRole::c, call.ldc) && !broadcasts_c)) {
    // The documentation forbids overlapping columns, but lists no status for them.
    return make_undefined("a leading dimension must be at least 1 and the length of a column");
  }
  if (has_aux(call.epilogue)) {
    const std::int64_t unit = aux_stride_unit(call.epilogue);
    if (call.ld_aux < call.m || call.ld_aux % unit != 0) {
      return make_violation(ArgumentRule::ldaux,
                            "ldaux must be at least m and a multiple of 8, or of 128 for a ReLU mask");
    }
    if (call.stride_aux % unit != 0)
      return make_undefined("strideAux must be a multiple of 8, or of 128 for a ReLU mask");
  }
  return std::nullopt;
}

}  // namespace

std::optional<ContractResult> find_rule_violation(const Call& call) {
  const std::array checks = {
      call.op == Op::lt ? check_lt(call) : check_blas_shape(call),
      call.groups > 1 ? check_blas_shape(get_group(call, 1)) : std::nullopt,
      check_null(call),
      check_types(call),
      check_modes(call),
  };
  RuleViolation found;
  for (const RuleViolation& violation : checks) {
    if (!violation) continue;
    if (violation->expected_outcome == ExpectedOutcome::undefined) return violation;
    // The order of the checks is not documented, so the status of any violated rule is accepted.
    const bool only_invalid_value = violation->only_invalid_value && (!found || found->only_invalid_value);
    if (!found) found = violation;
    found->only_invalid_value = only_invalid_value;
  }
  return found;
}

}  // namespace gemmfuzz
