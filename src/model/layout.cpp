#include "model/layout.h"

#include <algorithm>
#include <cstdlib>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Returns whether consecutive rows of op(A), op(B), C or D are adjacent in memory.
bool rows_are_adjacent(const Call& call, OperandRole role) {
  if (role == OperandRole::a) return (call.transa == Transpose::n) == (call.order_a == MemoryOrder::column);
  if (role == OperandRole::b) return (call.transb == Transpose::n) == (call.order_b == MemoryOrder::column);
  return call.order_c == MemoryOrder::column;
}

std::array<std::int64_t, 2> get_logical_shape(const Call& call, OperandRole role) {
  const ProblemSize size = get_problem_size(call);
  if (role == OperandRole::a) return {size.rows, size.depth};
  if (role == OperandRole::b) return {size.depth, size.columns};
  return {size.rows, size.columns};
}

OperandLayout make_batched_layout(OperandLayout layout, std::int64_t batch, std::int64_t stride) {
  layout.sizes[2] = batch;
  layout.strides[2] = stride;
  layout.extent = layout.is_empty() ? 0 : layout.extent + saturating_multiply(batch - 1, stride);
  return layout;
}

OperandLayout make_vector_layout(DataType type, std::int64_t length, std::int64_t increment = 1,
                                 std::int64_t align = kDefaultAlignment) {
  const std::int64_t extent = length > 0 ? 1 + saturating_multiply(length - 1, std::abs(increment)) : 0;
  return {type, {length, 1, 1}, {std::abs(increment), 0, 0}, increment < 0, extent, align};
}

OperandLayout make_column_layout(DataType type, std::int64_t rows, std::int64_t count, std::int64_t ld) {
  return {
      type, {rows, count, 1}, {1, ld, 0}, false, ld == 0 ? rows : saturating_multiply(ld, count), kDefaultAlignment};
}

OperandLayout make_matrix_layout(const Call& call, OperandRole role, DataType type, std::int64_t ld,
                                 std::int64_t align) {
  const StorageShape stored = stored_shape(call, role);
  OperandLayout layout = make_column_layout(type, stored.length, stored.lines, ld);
  layout.align = align;
  if (!rows_are_adjacent(call, role)) {
    std::swap(layout.sizes[0], layout.sizes[1]);
    std::swap(layout.strides[0], layout.strides[1]);
  }
  return layout;
}

OperandLayout get_result_layout(const Call& call) {
  const ProblemSize size = get_problem_size(call);
  if (is_gemv(call.op))
    return make_batched_layout(make_vector_layout(call.out, size.rows, call.incy, call.align_c), size.batch,
                               call.stride_c);
  if (call.in_place)
    return make_batched_layout(make_matrix_layout(call, OperandRole::d, call.out, call.ldc, call.align_c), size.batch,
                               call.stride_c);
  return make_batched_layout(make_matrix_layout(call, OperandRole::d, call.out, call.ldd, call.align_d), size.batch,
                             call.stride_d);
}

OperandLayout get_aux_layout(const Call& call) {
  if (aux_is_mask(call.epilogue)) {
    return make_batched_layout(make_column_layout(DataType::mask, ceil_div(call.m, 8), call.n, call.ld_aux / 8),
                               call.batch, call.stride_aux / 8);
  }
  return make_batched_layout(make_column_layout(call.type_aux, call.m, call.n, call.ld_aux), call.batch,
                             call.stride_aux);
}

DataType get_bias_type(const Call& call) {
  return call.type_bias == kDefaultBiasType ? get_default_bias_type(call) : static_cast<DataType>(call.type_bias);
}

OperandLayout with_alignment(OperandLayout layout, std::int64_t alignment) {
  layout.align = alignment;
  return layout;
}

OperandLayout get_b_layout(const Call& call) {
  const ProblemSize size = get_problem_size(call);
  return make_batched_layout(is_gemv(call.op)
                                 ? make_vector_layout(call.type_b, size.depth, call.incx, call.align_b)
                                 : make_matrix_layout(call, OperandRole::b, call.type_b, call.ldb, call.align_b),
                             size.batch, call.stride_b);
}

/// The extent of A includes a B that lies in its buffer.
OperandLayout get_a_layout(const Call& call) {
  OperandLayout layout = make_batched_layout(
      make_matrix_layout(call, OperandRole::a, call.type, call.lda, call.align_a), call.batch, call.stride_a);
  if (has_aliased_inputs(call)) layout.extent = std::max(layout.extent, call.offset_b + get_b_layout(call).extent);
  return layout;
}

/// Returns the layout of the scales of A or B, indexed by row of A or column of B, and then by block of k.
OperandLayout get_input_scale_layout(const Call& call, std::int64_t length, ScaleMode square_block_mode) {
  const std::int64_t blocks = ceil_div(call.k, kScaleBlock);
  if (call.scaling == ScaleMode::tensor) return make_vector_layout(DataType::f32, 1);
  if (call.scaling == ScaleMode::outer) return make_vector_layout(DataType::f32, length);
  if (call.scaling != square_block_mode) return make_column_layout(DataType::f32, length, blocks, length);
  const std::int64_t count = ceil_div(length, kScaleBlock);
  const std::int64_t ld = round_up(blocks, 4);
  return {DataType::f32, {count, blocks, 1}, {ld, 1, 0}, false, saturating_multiply(ld, count), kDefaultAlignment};
}

std::int64_t count_batch_elements(const Call& call) {
  return saturating_multiply(call.batch, ceil_div(call.groups, 2)) + saturating_multiply(call.batch2, call.groups / 2);
}

}  // namespace

std::string_view to_string(OperandRole role, const Call& call) {
  static constexpr std::array<std::string_view, kRoleCount> kNames = {
      "A",       "B",       "C",         "D",    "bias",     "aux",    "alpha",  "beta",   "scale_a", "scale_b",
      "scale_c", "scale_d", "scale_aux", "amax", "amax_aux", "Aarray", "Barray", "Carray", "Darray"};
  if (is_gemv(call.op) && role == OperandRole::b) return "x";
  if (is_gemv(call.op) && role == OperandRole::d) return "y";
  return call.op != Op::lt && role == OperandRole::d ? "C" : kNames[static_cast<std::size_t>(role)];
}

StorageShape stored_shape(const Call& call, OperandRole role) {
  const auto [rows, columns] = get_logical_shape(call, role);
  return rows_are_adjacent(call, role) ? StorageShape{rows, columns} : StorageShape{columns, rows};
}

std::int64_t OperandLayout::bytes() const { return saturating_multiply(extent, get_size(type)); }

std::vector<std::size_t> OperandLayout::nesting() const {
  std::vector<std::size_t> order;
  order.reserve(sizes.size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] > 1 && strides[axis] != 0) order.push_back(axis);
  }
  std::ranges::sort(order, {}, [&](std::size_t axis) { return strides[axis]; });
  return order;
}

bool OperandLayout::overlaps_itself() const {
  if (is_empty()) return false;
  std::int64_t span = 1;
  for (const std::size_t axis : nesting()) {
    if (strides[axis] < span) return true;
    span += saturating_multiply(sizes[axis] - 1, strides[axis]);
  }
  return false;
}

std::int64_t OperandLayout::get_offset(std::int64_t row, std::int64_t column, std::int64_t batch_index) const {
  return (reversed ? sizes[0] - 1 - row : row) * strides[0] + column * strides[1] + batch_index * strides[2];
}

bool has_operand(const Call& call, OperandRole role) {
  switch (role) {
    case OperandRole::a:
    case OperandRole::b:
    case OperandRole::d: return true;
    case OperandRole::c: return !call.in_place && call.c_pointer == CPointer::own;
    case OperandRole::bias: return has_bias(call.epilogue);
    case OperandRole::aux: return has_aux(call.epilogue);
    case OperandRole::alpha: return call.scalars != PointerMode::host;
    case OperandRole::beta: return has_device_beta(call.scalars);
    case OperandRole::scale_a: return call.scale_a != 1 || call.scaling != ScaleMode::tensor;
    case OperandRole::scale_b: return call.scale_b != 1 || call.scaling != ScaleMode::tensor;
    case OperandRole::scale_c: return call.scale_c != 1;
    case OperandRole::scale_d: return call.scale_d != 1;
    case OperandRole::scale_aux: return call.scale_aux != 1;
    case OperandRole::amax: return call.amax;
    case OperandRole::amax_aux: return call.amax_aux;
    case OperandRole::array_a:
    case OperandRole::array_b:
    case OperandRole::array_d: return uses_pointer_arrays(call);
    case OperandRole::array_c: return uses_pointer_arrays(call) && !call.in_place;
  }
  return false;
}

bool is_output(const Call& call, OperandRole role) {
  return role == OperandRole::d || role == OperandRole::amax || role == OperandRole::amax_aux ||
         (role == OperandRole::bias && writes_bias(call.epilogue)) ||
         (role == OperandRole::aux && writes_aux(call.epilogue));
}

OperandLayout get_layout(const Call& call, OperandRole role) {
  const ProblemSize size = get_problem_size(call);
  const std::int64_t scalar_count = has_alpha_vector(call.scalars) ? size.rows : 1;
  switch (role) {
    case OperandRole::a: return get_a_layout(call);
    case OperandRole::b: return get_b_layout(call);
    case OperandRole::c:
      if (call.in_place) return get_result_layout(call);
      return make_batched_layout(make_matrix_layout(call, role, call.type_c, call.ldc, call.align_c), size.batch,
                                 call.stride_c);
    case OperandRole::d: return get_result_layout(call);
    case OperandRole::bias:
      return make_batched_layout(
          make_vector_layout(get_bias_type(call), call.epilogue == Epilogue::bgradb ? call.n : call.m, 1,
                             call.align_bias),
          size.batch, call.stride_bias);
    case OperandRole::aux: return with_alignment(get_aux_layout(call), call.align_aux);
    case OperandRole::alpha:
      return make_batched_layout(make_vector_layout(scale_type(call), scalar_count),
                                 std::max<std::int64_t>(size.batch, 1), call.stride_alpha);
    case OperandRole::beta: return make_vector_layout(scale_type(call), scalar_count);
    case OperandRole::scale_a:
      return with_alignment(get_input_scale_layout(call, call.m, ScaleMode::block_a), call.align_scale);
    case OperandRole::scale_b:
      return with_alignment(get_input_scale_layout(call, call.n, ScaleMode::block_b), call.align_scale);
    case OperandRole::array_a:
    case OperandRole::array_b:
    case OperandRole::array_c:
    case OperandRole::array_d: return make_vector_layout(DataType::address, count_batch_elements(call));
    default: return make_vector_layout(DataType::f32, 1, 1, call.align_scale);
  }
}

std::int64_t pointer_alignment(const Call& call, OperandRole role) {
  if (role == OperandRole::b && has_aliased_inputs(call))
    return get_alignment(call.offset_b * get_size(call.type), pointer_alignment(call, OperandRole::a));
  if (role == OperandRole::c && call.c_pointer != CPointer::own)
    return call.c_pointer == CPointer::a ? pointer_alignment(call, OperandRole::a) : kDefaultAlignment;
  const OperandLayout layout = get_layout(call, role);
  const std::int64_t guard_offset = call.guard == GuardPageSide::end ? layout.bytes() : 0;
  const std::int64_t first =
      get_alignment(layout.align == kAlignToGuardPage ? guard_offset : layout.align, kDefaultAlignment);
  if (!uses_pointer_arrays(call) || layout.sizes[2] <= 1) return first;
  return get_alignment(layout.strides[2] * get_size(layout.type), first);
}

std::int64_t leading_dimension(const Call& call, OperandRole role) {
  if (role == OperandRole::a) return call.lda;
  if (role == OperandRole::b) return call.ldb;
  return role == OperandRole::d && !call.in_place ? call.ldd : call.ldc;
}

std::int64_t matrix_alignment(const Call& call, OperandRole role) {
  const OperandLayout layout = get_layout(call, role);
  const std::int64_t strides = leading_dimension(call, role) | (call.batch > 1 ? layout.strides[2] : 0);
  return get_alignment(strides * get_size(layout.type), pointer_alignment(call, role));
}

std::int64_t largest_operand_bytes(const Call& call) {
  std::int64_t max_bytes = 0;
  for (const OperandRole role :
       {OperandRole::a, OperandRole::b, OperandRole::c, OperandRole::d, OperandRole::bias, OperandRole::aux}) {
    if (has_operand(call, role)) max_bytes = std::max(max_bytes, get_layout(call, role).bytes());
  }
  return max_bytes;
}

bool has_overlapping_input(const Call& call) {
  return call.batch > 1 &&
         std::ranges::any_of(std::array{OperandRole::a, OperandRole::b, OperandRole::c},
                             [&](OperandRole role) { return get_layout(call, role).overlaps_itself(); });
}

bool is_gram_product(const Call& call) {
  if (call.offset_b != 0 || is_gemv(call.op) || call.m != call.n || has_block_scales(call.scaling)) return false;
  const auto a = get_layout(call, OperandRole::a).strides;
  const auto b = get_layout(call, OperandRole::b).strides;
  return a[0] == b[1] && a[1] == b[0] && (call.batch <= 1 || a[2] == b[2]);
}

bool needs_dense_oracle(const Call& call) {
  return has_overlapping_input(call) || (has_aliased_inputs(call) && !is_gram_product(call));
}

DataType get_default_bias_type(const Call& call) {
  if (!is_fp8(call.type)) return call.out;
  return call.type_c == DataType::f32 ? DataType::bf16 : call.type_c;
}

bool is_giant(const Call& call) { return largest_operand_bytes(call) >= 2 * kGiB; }

}  // namespace gemmfuzz
