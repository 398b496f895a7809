#include <climits>

#include "model/keys.h"
#include "model/layout.h"
#include "model/rules.h"
#include "support/integer_math.h"
#include "support/version.h"

namespace gemmfuzz {
namespace {

constexpr int kAmpere = 80;
constexpr int kAda = 89;
constexpr int kHopper = 90;

/// A target that reports no version is assumed to be the newest version.
bool has_version(const TargetInfo& target_info, const Version& minimum) {
  return target_info.version.empty() || is_version_at_least(target_info.version, minimum);
}

/// Returns whether the documentation lists the FP8 scale mode `scaling` for this GPU and library version.
bool supports_fp8(ScaleMode scaling, const TargetInfo& target_info) {
  if (scaling != ScaleMode::tensor)
    return target_info.compute_capability == kHopper && has_version(target_info, {12, 9});
  if (target_info.compute_capability == kAda) return has_version(target_info, {12, 1, 3});
  if (target_info.compute_capability == kHopper) return has_version(target_info, {11, 11});
  return target_info.compute_capability > kHopper && has_version(target_info, {12, 8});
}

/// An emulation math mode only permits emulation, so a library that knows it must accept the call.
bool supports_math_mode(MathMode math, const TargetInfo& target_info) {
  if (math < MathMode::bf16x9) return true;
  return target_info.compute_capability >= kAmpere &&
         has_version(target_info, math == MathMode::bf16x9 ? Version{12, 9} : Version{13, 1});
}

bool is_aligned(const Call& call, OperandRole role, std::int64_t bytes) {
  return matrix_alignment(call, role) >= bytes &&
         stored_shape(call, role).length * get_size(get_layout(call, role).type) % bytes == 0;
}

bool is_tn(const Call& call) { return call.transa == Transpose::t && call.transb == Transpose::n; }

/// Returns whether `call` meets the documented requirements of the int8 tensor-core kernels.
bool meets_int8_requirements(const Call& call) {
  return is_tn(call) && call.out == DataType::i32 && call.compute == ComputeType::i32 && call.m % 4 == 0 &&
         call.ldc % 4 == 0 && call.ldd % 4 == 0 && call.scalars == PointerMode::host &&
         is_aligned(call, OperandRole::a, 4) && is_aligned(call, OperandRole::b, 4);
}

bool meets_fp8_requirements(const Call& call, const TargetInfo& target_info) {
  return supports_fp8(call.scaling, target_info) && is_tn(call) && !has_block_scales(call.scaling) &&
         (call.scaling == ScaleMode::tensor || !is_fp8(call.out)) && !call.amax && call.scale_c == 1 &&
         call.epilogue == Epilogue::none && !misses_alignment_requirement(call);
}

std::string_view find_lt_optional_support_reason(const Call& call, const TargetInfo& target_info) {
  const ProblemSize size = get_problem_size(call);
  if (!size.has_output() || size.depth == 0) return "the manual is silent on empty lt problems";
  if (call.algo_id != kNoAlgoId || call.tweak != 0) return "a hand-made algorithm need not be supported";
  if (call.order_a == MemoryOrder::row || call.order_b == MemoryOrder::row || call.order_c == MemoryOrder::row)
    return "row order is not supported everywhere";
  if (call.epilogue != Epilogue::none) return "an epilogue is not supported everywhere";
  if (has_alpha_vector(call.scalars) || call.pointer_arrays || call.ldc == 0)
    return "this layout or pointer mode is not supported everywhere";
  if (is_fp8(call.type) && !meets_fp8_requirements(call, target_info))
    return "FP8 needs compute capability 8.9, a library version for that GPU, TN and 16-byte alignment";
  if (call.c_pointer != CPointer::own) return "the documentation is silent on a placeholder for C";
  const auto is_under_aligned = [&](OperandRole role) { return pointer_alignment(call, role) < kDefaultAlignment; };
  if (call.heuristic == kImplicitHeuristic && std::ranges::any_of(kMatrices, is_under_aligned))
    return "the implicit heuristic assumes 256-byte alignment";
  return {};
}

}  // namespace

bool misses_alignment_requirement(const Call& call) {
  if (is_integer(call.type))
    return matrix_alignment(call, OperandRole::a) < 4 || matrix_alignment(call, OperandRole::b) < 4;
  return is_fp8(call.type) &&
         !std::ranges::all_of(kMatrices, [&](OperandRole role) { return is_aligned(call, role, 16); });
}

std::string_view find_optional_support_reason(const Call& call, const TargetInfo& target_info) {
  const bool is_old_gpu = target_info.is_gpu() && target_info.compute_capability < kAmpere;
  if (is_old_gpu &&
      (call.type == DataType::bf16 || call.math == MathMode::tf32 || call.compute >= ComputeType::fast_bf16)) {
    return "bf16 and TF32 need compute capability 8.0";
  }
  if (!supports_math_mode(call.math, target_info) || call.compute >= ComputeType::bf16x9)
    return "emulation needs a recent library and GPU";
  if (call.algo != kDefaultGemmAlgo && call.algo != kTensorOpGemmAlgo)
    return "a numbered algorithm need not be supported";
  if (is_integer(call.type) && !meets_int8_requirements(call)) return "int8 is promised only for aligned TN products";
  if (call.workspace != kDefaultWorkspace && call.workspace < 16 * kKiB && call.op != Op::lt)
    return "the workspace is under 16 KiB";
  if (is_giant(call) ||
      std::max({call.m, call.n, call.k, call.batch, call.lda, call.ldb, call.ldc, call.ldd}) > INT_MAX) {
    return "sizes past 32 bits are not supported everywhere";
  }
  if (call.batch > 1 && call.op != Op::lt && !uses_pointer_arrays(call) && (call.stride_a == 0 || call.stride_b == 0)) {
    return "the manual forbids a stride of 0, though the release notes use it";
  }
  if (has_overlapping_input(call)) return "the manual is silent on members that overlap";
  return call.op == Op::lt ? find_lt_optional_support_reason(call, target_info) : "";
}

}  // namespace gemmfuzz
