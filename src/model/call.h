#pragma once

#include <cstdint>
#include <vector>

#include "model/epilogue.h"
#include "model/operations.h"
#include "model/types.h"

namespace gemmfuzz {

/// The cuBLAS API variant, named like cublasSgemm, cublasGemmEx, cublasSgemmEx or cublasCgemm3m.
enum class EntryPoint : std::uint8_t { typed, ex, typed_ex, gauss };

// The next four enums use cuBLAS's numeric values, so that an invalid value can be passed through.
enum class Transpose : std::int32_t { n, t, c };
enum class MathMode : std::int32_t { standard = 0, tensor_op = 1, pedantic = 2, tf32 = 3, bf16x9 = 4, fixed_point = 8 };
enum class ComputeType : std::int32_t {
  f16 = 64,
  f16_pedantic = 65,
  f32 = 68,
  f32_pedantic = 69,
  f64 = 70,
  f64_pedantic = 71,
  i32 = 72,
  i32_pedantic = 73,
  fast_f16 = 74,
  fast_bf16 = 75,
  fast_tf32 = 77,
  bf16x9 = 78,
  fixed_point = 79,
};
enum class PointerMode : std::int32_t { host, device, vectors, alpha_vector_beta_zero, alpha_vector_beta_host };
enum class MemoryOrder : std::uint8_t { column, row };
enum class ReductionPolicy : std::uint8_t { any, compute };
enum class ScaleMode : std::uint8_t { tensor, outer, vec128, block_a, block_b };
enum class NullArgument : std::uint8_t { none, alpha, beta, c };
enum class GuardPageSide : std::uint8_t { end, start, none };
/// What is passed as C to an out-of-place call that does not read it.
enum class CPointer : std::uint8_t { own, null, a };
enum class Zeros : std::uint8_t { none, rows, columns };
enum class Signs : std::uint8_t { mixed, positive, negative };
enum class DataPattern : std::uint8_t { exact, dense, precision, random, special };

inline constexpr std::int64_t kDefaultAlignment = 256;
inline constexpr std::int64_t kAlignToGuardPage = 0;  ///< The operand is adjacent to its guard page.
inline constexpr std::int64_t kDefaultWorkspace = -1;
inline constexpr std::int64_t kMaxWorkspaceBytes = 32LL << 20;
inline constexpr std::int64_t kImplicitHeuristic = -1;
inline constexpr std::int64_t kDefaultGemmAlgo = -1;
inline constexpr std::int64_t kTensorOpGemmAlgo = 99;
inline constexpr std::int64_t kAutotuneGemmAlgo = 999;
inline constexpr std::int64_t kNoAlgoId = -1;
inline constexpr std::int64_t kDefaultBiasType = -1;
inline constexpr std::int64_t kSeparateB = -1;  ///< The `offset_b` of a B that has its own buffer.
inline constexpr std::int64_t kDefaultThreadCount = 0;

/// One library call and its data. keys.cpp names and explains every member.
struct Call {
  Op op = Op::gemm;
  DataType type = DataType::f32, type_b = DataType::f32, out = DataType::f32, type_c = DataType::f32,
           type_aux = DataType::f32;
  ComputeType compute = ComputeType::f32;
  EntryPoint api = EntryPoint::typed;
  Transpose transa = Transpose::n, transb = Transpose::n;
  std::int64_t m = 1, n = 1, k = 1, batch = 1;

  std::int64_t groups = 1, m2 = 1, n2 = 1, k2 = 1, batch2 = 1;
  Transpose transa2 = Transpose::n, transb2 = Transpose::n;
  double alpha2 = 1, beta2 = 0;

  bool in_place = true, pointer_arrays = false;
  MemoryOrder layout = MemoryOrder::column;
  MemoryOrder order_a = MemoryOrder::column, order_b = MemoryOrder::column, order_c = MemoryOrder::column;
  Epilogue epilogue = Epilogue::none;
  PointerMode scalars = PointerMode::host;
  std::int64_t lda = 1, ldb = 1, ldc = 1, ldd = 1, ld_aux = 0, incx = 1, incy = 1;
  std::int64_t stride_a = 1, stride_b = 1, stride_c = 1, stride_d = 1;
  std::int64_t stride_bias = 0, stride_aux = 0, stride_alpha = 0;
  std::int64_t offset_b = kSeparateB;
  std::int64_t type_bias = kDefaultBiasType;
  std::int64_t index_bits = 32;

  double alpha = 1, alpha_im = 0, beta = 0, beta_im = 0;
  CPointer c_pointer = CPointer::own;
  ScaleMode scaling = ScaleMode::tensor;
  double scale_a = 1, scale_b = 1, scale_c = 1, scale_d = 1, scale_aux = 1;
  bool amax = false, amax_aux = false, fast_accum = false;

  MathMode math = MathMode::standard;
  ReductionPolicy reduce = ReductionPolicy::any;
  bool eager = false;
  std::int64_t mantissa_bits = 0;

  std::int64_t algo = kDefaultGemmAlgo, heuristic = 0, tweak = 0;
  std::int64_t algo_id = kNoAlgoId, tile = 0, stages = 0, splitk = 1, reduction = 0;
  std::int64_t swizzle = 0, custom = 0, inner_shape = 0, cluster = 0;
  std::int64_t workspace = kDefaultWorkspace, sm_count = 0, thread_count = kDefaultThreadCount;
  bool null_workspace = false;
  bool dirty = false, side_stream = false, graph = false, twice = false;

  NullArgument null = NullArgument::none;
  std::int64_t align_a = kDefaultAlignment, align_b = kDefaultAlignment, align_c = kDefaultAlignment;
  std::int64_t align_d = kDefaultAlignment, align_bias = kDefaultAlignment;
  std::int64_t align_aux = kDefaultAlignment, align_scale = kDefaultAlignment;
  GuardPageSide guard = GuardPageSide::end;
  DataPattern data = DataPattern::exact;
  std::int64_t seed = 0;
  std::int64_t exponent_a = 0, exponent_b = 0, exponent_c = 0;
  std::int64_t row_exponent = 0, column_exponent = 0, k_exponent = 0;
  Zeros zeros = Zeros::none;
  Signs signs = Signs::mixed;

  bool operator==(const Call&) const = default;
};

/// Calls issued in order on one handle, with no synchronization between them. Most cases have one call.
using TestCase = std::vector<Call>;

constexpr bool uses_pointer_arrays(const Call& call) {
  return info(call.op).batching == BatchMode::pointers || is_grouped(call.op) || call.pointer_arrays;
}

/// Returns whether B lies in A's buffer.
constexpr bool has_aliased_inputs(const Call& call) { return call.offset_b != kSeparateB; }
constexpr bool asks_for_fixed_point(const Call& call) {
  return call.math == MathMode::fixed_point || call.compute == ComputeType::fixed_point;
}

/// Returns whether `api` takes each matrix's type as an argument.
constexpr bool takes_type_arguments(EntryPoint api) { return api == EntryPoint::ex || api == EntryPoint::typed_ex; }

constexpr bool has_alpha_vector(PointerMode scalars) { return scalars >= PointerMode::vectors; }
constexpr bool has_device_beta(PointerMode scalars) {
  return scalars == PointerMode::device || scalars == PointerMode::vectors;
}
constexpr bool has_block_scales(ScaleMode scaling) { return scaling >= ScaleMode::vec128; }

}  // namespace gemmfuzz
