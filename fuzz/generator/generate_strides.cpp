#include "fuzz/generator/call_builder.h"
#include "model/layout.h"
#include "model/operand_keys.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Returns the number that a stride must be a multiple of for the call to be supported.
std::int64_t get_required_multiple(const Call& call, OperandRole role) {
  if (role == OperandRole::aux) return aux_stride_unit(call.epilogue);
  if (is_fp8(call.type)) return 16 / get_size(get_layout(call, role).type);
  return call.type == DataType::i8 && role <= OperandRole::b ? 4 : 1;
}

std::int64_t get_vector_multiple(const Call& call, OperandRole role) {
  return std::max(get_required_multiple(call, role), 16 / get_size(get_layout(call, role).type));
}

std::int64_t sample_padded_stride(CallBuilder& builder, std::int64_t packed, std::int64_t unit) {
  RandomSource& rng = builder.rng;
  if (rng.sample_bool(0.5)) return round_up(packed, unit);
  const std::int64_t alignment = unit * rng.sample_one_of({1, 1, 1, 2, 8});
  return round_up(packed + rng.sample_one_of({1, 1, 2, 3, 4, 8, 16, 32, 100}), alignment);
}

/// Broadcasts, interleaves or overlaps the elements of a batch.
void generate_special_stride(CallBuilder& builder, const StrideKeys& matrix) {
  const Call& call = builder.call();
  const bool is_input = matrix.role <= OperandRole::b || (matrix.role == OperandRole::c && !call.in_place);
  const std::int64_t packed = matrix.stride().get_default(call);
  if (is_input && builder.uses(GeneratorFeature::broadcast)) {
    builder.set(matrix.stride(), 0);
  } else if (matrix.ld().applies(call) && builder.uses(GeneratorFeature::interleaving)) {
    // The layout of attention heads: the same column of every batch element, then the next column.
    const std::int64_t column = matrix.ld().get(call);
    builder.set(matrix.stride(), column);
    builder.set(matrix.ld(), column * call.batch);
  } else if (is_input && count_multiply_adds(call) < 1 << 14 && builder.uses(GeneratorFeature::overlap)) {
    builder.set(matrix.stride(),
                round_up(builder.rng.sample_between(1, packed), get_required_multiple(call, matrix.role)));
  }
}

}  // namespace

void generate_strides(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (!builder.uses(GeneratorFeature::padding) && !builder.uses(GeneratorFeature::broadcast)) return;
  // Checking the gap after each of a million columns would take most of a CPU's time.
  if (builder.profile == Profile::skinny && builder.target_class != TargetClass::gpu && rng.sample_bool(0.8)) return;
  // Aligning all operands reaches the fastest kernels with partial tiles; aligning only some reaches the fallbacks.
  const double alignment_probability = rng.sample_one_of({1.0, 1.0, 0.7, 0.0});
  const auto sample_multiple = [&](OperandRole role) {
    return rng.sample_bool(alignment_probability) ? get_vector_multiple(call, role) : get_required_multiple(call, role);
  };
  for (const StrideKeys& matrix : kStrideKeys) {
    if (matrix.ld().applies(call))
      builder.set(matrix.ld(),
                  sample_padded_stride(builder, matrix.ld().get_default(call), sample_multiple(matrix.role)));
  }
  if (!call.in_place && call.order_c == MemoryOrder::column && builder.uses(GeneratorFeature::broadcast))
    builder.set<&Call::ldc>(0);
  for (const Key* increment : {&get_key<&Call::incx>(), &get_key<&Call::incy>()}) {
    if (is_gemv(call.op)) builder.set(*increment, rng.sample_one_of({1, 1, 1, -1, -1, 2, -2, 3, -3, 8, 17}));
  }
  builder.apply_constraints();
  if (call.batch <= 1) return;
  for (const StrideKeys& matrix : kStrideKeys) {
    if (!matrix.stride().applies(call)) continue;
    builder.set(matrix.stride(), sample_padded_stride(builder, matrix.stride().get_default(call),
                                                      uses_pointer_arrays(call) ? get_vector_multiple(call, matrix.role)
                                                                                : sample_multiple(matrix.role)));
    generate_special_stride(builder, matrix);
  }
  for (const Key* stride : {&get_key<&Call::stride_bias>(), &get_key<&Call::stride_alpha>()}) {
    const std::int64_t length =
        call.epilogue == Epilogue::bgradb && stride == &get_key<&Call::stride_bias>() ? call.n : call.m;
    if (stride->applies(call) && rng.sample_bool(0.6))
      builder.set(*stride,
                  sample_padded_stride(builder, std::max<std::int64_t>(length, 1), rng.sample_one_of({1, 8, 8})));
  }
  builder.apply_constraints();
}

void generate_aliasing(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (!get_key<&Call::offset_b>().applies(call) || !builder.uses(GeneratorFeature::aliasing)) return;
  if (!is_gemv(call.op) && rng.sample_bool(0.6)) {
    // A Gram matrix: B is A with the opposite operation.
    builder.set<&Call::offset_b>(0);
    builder.set<&Call::n>(call.m);
    const Transpose transposed = is_complex(call.type) && rng.sample_bool(0.5) ? Transpose::c : Transpose::t;
    builder.set<&Call::transb>(call.transa == Transpose::n ? transposed : Transpose::n);
    builder.set<&Call::order_b>(call.order_a);
    builder.set<&Call::ldb>(call.lda);
    builder.set<&Call::stride_b>(call.stride_a);
    // These were chosen for the previous n.
    for (const Key* key : {&get_key<&Call::ldc>(), &get_key<&Call::ldd>(), &get_key<&Call::stride_c>(),
                           &get_key<&Call::stride_d>(), &get_key<&Call::stride_aux>(), &get_key<&Call::stride_bias>()})
      builder.set(*key, key->get_default(call));
  } else if (count_multiply_adds(call) < 1 << 14) {
    const std::int64_t offset =
        rng.sample_bool(0.4) ? 0 : rng.sample_between(0, get_layout(call, OperandRole::a).extent);
    builder.set<&Call::offset_b>(round_down(offset, rng.sample_bool(0.5)
                                                        ? get_vector_multiple(call, OperandRole::b)
                                                        : get_required_multiple(call, OperandRole::b)));
  }
  builder.apply_constraints();
}

void generate_giant_stride(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (builder.profile != Profile::giant || is_giant(call)) return;
  struct StrideCandidate {
    const Key* key;
    OperandRole role;
    std::int64_t count;
  };
  const ProblemSize size = get_problem_size(call);
  std::vector<StrideCandidate> candidates;
  for (const auto& [role, ld, stride] : kStrideKeys) {
    if (ld().applies(call))
      candidates.push_back({&ld(), role, role == OperandRole::aux ? call.n : stored_shape(call, role).lines});
    if (stride().applies(call) && call.batch > 1) candidates.push_back({&stride(), role, call.batch});
  }
  if (is_gemv(call.op))
    candidates.insert(candidates.end(), {{&get_key<&Call::incx>(), OperandRole::b, size.depth},
                                         {&get_key<&Call::incy>(), OperandRole::d, size.rows}});
  if (has_bias(call.epilogue) && call.batch > 1)
    candidates.push_back({&get_key<&Call::stride_bias>(), OperandRole::bias, call.batch});

  const auto [key, role, count] = rng.sample_element(candidates);
  const std::int64_t boundary = 1LL << rng.sample_between(31, 32);
  const std::int64_t limit = boundary / rng.sample_one_of({std::int64_t{1}, get_size(get_layout(call, role).type)});
  // The stride itself, the last offset or the whole extent is at the limit, or far beyond it.
  const std::int64_t steps = std::max<std::int64_t>(
      rng.sample_one_of({std::int64_t{1}, count / 2, count - 1, count - 1, count}), 1 + count / 32);
  const std::int64_t unit = rng.sample_bool(0.7) ? get_vector_multiple(call, role) : get_required_multiple(call, role);
  const std::int64_t distance = round_up(ceil_div(limit, steps), unit) + unit * rng.sample_one_of({-1, 0, 0, 1, 5});
  builder.set(*key, key->category == KeyCategory::number && rng.sample_bool(0.3) ? -distance : distance);
  builder.apply_constraints();
  // A batch stride that was padded for the old leading dimension may now make the batch elements overlap.
  for (const StrideKeys& matrix : kStrideKeys) {
    const Key& stride = matrix.stride();
    if (&stride != key && stride.get(call) != 0 && get_layout(call, matrix.role).overlaps_itself())
      builder.set(stride, stride.get_default(call));
  }
  builder.apply_constraints();
}

}  // namespace gemmfuzz
