#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/problem_size.h"
#include "model/type_combinations.h"

namespace gemmfuzz {

/// The role of a buffer in a call. GEMV's x is `b` and its y is `d`; a result that overwrites C is also `d`.
enum class OperandRole : std::uint8_t {
  a,
  b,
  c,
  d,
  bias,
  aux,
  alpha,
  beta,
  scale_a,
  scale_b,
  scale_c,
  scale_d,
  scale_aux,
  amax,
  amax_aux,
  array_a,
  array_b,
  array_c,
  array_d,
};
inline constexpr std::size_t kRoleCount = static_cast<std::size_t>(OperandRole::array_d) + 1;
inline constexpr std::array kMatrices = {OperandRole::a, OperandRole::b, OperandRole::c, OperandRole::d};

std::string_view to_string(OperandRole role, const Call& call);

/// The shape of a matrix in memory: `lines` runs of `length` contiguous elements.
struct StorageShape {
  std::int64_t length, lines;
};
StorageShape stored_shape(const Call& call, OperandRole role);

/// Maps (row, column, batch index) of an operand to an offset. The indexes of A and B are those of op(A) and op(B).
struct OperandLayout {
  DataType type = DataType::f32;
  std::array<std::int64_t, 3> sizes{1, 1, 1};
  std::array<std::int64_t, 3> strides{1, 0, 0};  ///< In elements; 0 broadcasts.
  bool reversed = false;                         ///< Rows are in reverse order (negative increment).
  std::int64_t extent = 1;                       ///< The number of elements that the library may read.
  std::int64_t align = kDefaultAlignment;

  [[nodiscard]] bool is_empty() const { return sizes[0] <= 0 || sizes[1] <= 0 || sizes[2] <= 0; }
  [[nodiscard]] std::int64_t bytes() const;
  /// Returns the axes with a size above 1 and a nonzero stride, innermost first.
  [[nodiscard]] std::vector<std::size_t> nesting() const;
  [[nodiscard]] bool overlaps_itself() const;
  [[nodiscard]] std::int64_t get_offset(std::int64_t row, std::int64_t column, std::int64_t batch_index) const;
};

bool has_operand(const Call& call, OperandRole role);
bool is_output(const Call& call, OperandRole role);
OperandLayout get_layout(const Call& call, OperandRole role);

/// Returns the minimum alignment in bytes, up to 256, of the pointers passed for `role`.
std::int64_t pointer_alignment(const Call& call, OperandRole role);

/// `role` must be A, B, C or D.
std::int64_t leading_dimension(const Call& call, OperandRole role);

/// Like `pointer_alignment`, for every column of every batch element of A, B, C or D.
std::int64_t matrix_alignment(const Call& call, OperandRole role);

std::int64_t largest_operand_bytes(const Call& call);

/// Returns whether batch elements of A, B or C partially overlap.
bool has_overlapping_input(const Call& call);

/// Returns whether op(B) is the transpose of op(A) in the same memory, as in a Gram matrix.
bool is_gram_product(const Call& call);
/// Returns whether inputs share elements in a pattern that only the dense oracle can represent.
bool needs_dense_oracle(const Call& call);
/// Returns the type of the bias or its gradient when BIAS_DATA_TYPE is not set.
DataType get_default_bias_type(const Call& call);
/// Returns whether an operand spans 2 GiB or more, the limit of a signed 32-bit byte offset.
bool is_giant(const Call& call);

inline constexpr std::int64_t kScaleBlock = 128;

}  // namespace gemmfuzz
