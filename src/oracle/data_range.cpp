#include "oracle/data_range.h"

#include <algorithm>
#include <cmath>

#include "model/rounding.h"
#include "oracle/deterministic_rng.h"

namespace gemmfuzz {
namespace {

/// A subset of the classes of one dimension: the class of the last index, never that of a different first index, and a
/// quarter of the others.
class ClassSubset {
 public:
  ClassSubset(const ClassMap& map, DeterministicRng& rng) : is_selected_(static_cast<std::size_t>(map.class_count())) {
    std::ranges::generate(is_selected_, [&] { return rng.uniform_below(4) == 0; });
    if (map.size == 0) return;
    is_selected_[static_cast<std::size_t>(map.class_of(0))] = 0;
    is_selected_[static_cast<std::size_t>(map.class_of(map.size - 1))] = 1;
  }

  [[nodiscard]] bool contains(int index) const { return is_selected_[static_cast<std::size_t>(index)] != 0; }
  [[nodiscard]] std::int64_t select(int index, std::int64_t exponent) const { return contains(index) ? exponent : 0; }

 private:
  std::vector<char> is_selected_;
};

/// Multiplies each value of `grid` by 2 to the power `get_exponent(row, column)`.
template <typename GetExponent>
void scale_grid(Tensor3<ComplexDouble>& grid, DataType type, GetExponent get_exponent) {
  const double limit = largest_finite(get_format(type));
  grid.for_each([&](int row, int column, int batch_index) {
    const auto exponent = static_cast<int>(get_exponent(row, column));
    if (exponent == 0) return;
    const auto scale = [&](double part) { return std::clamp(std::ldexp(part, exponent), -limit, limit); };
    ComplexDouble& value = grid(row, column, batch_index);
    value = stored_as(type, {scale(value.real()), scale(value.imag())});
  });
}

void set_sign(Tensor3<ComplexDouble>& grid, DataType type, double sign) {
  for (ComplexDouble& value : grid.cells())
    value = stored_as(type, sign * ComplexDouble(std::abs(value.real()), std::abs(value.imag())));
}

}  // namespace

void apply_data_range(ReducedProblem& reduced, const Call& call) {
  if (call.signs != Signs::mixed) {
    set_sign(reduced.a, call.type, call.signs == Signs::positive ? 1 : -1);
    set_sign(reduced.b, call.type_b, 1);
  }
  const bool has_exponent = (call.exponent_a | call.exponent_b | call.exponent_c | call.row_exponent |
                             call.column_exponent | call.k_exponent) != 0;
  if (!has_exponent && call.zeros == Zeros::none) return;

  DeterministicRng rng(call.seed, DeterministicRng::Purpose::range);
  const ClassSubset rows(reduced.rows, rng);
  const ClassSubset columns(reduced.columns, rng);
  const ClassSubset k_indexes(reduced.depth, rng);
  const bool zeroes_rows = call.zeros == Zeros::rows;
  Tensor3<ComplexDouble>& zeroed = zeroes_rows ? reduced.a : reduced.b;
  zeroed.for_each([&](int row, int column, int batch_index) {
    if (call.zeros != Zeros::none && (zeroes_rows ? rows.contains(row) : columns.contains(column)))
      zeroed(row, column, batch_index) = 0;
  });
  scale_grid(reduced.a, call.type, [&](int row, int k) {
    return call.exponent_a + rows.select(row, call.row_exponent) + k_indexes.select(k, call.k_exponent);
  });
  scale_grid(reduced.b, call.type_b, [&](int k, int column) {
    return call.exponent_b + columns.select(column, call.column_exponent) - k_indexes.select(k, call.k_exponent);
  });
  scale_grid(reduced.c, call.type_c, [&](int row, int column) {
    return call.exponent_c + rows.select(row, call.row_exponent) + columns.select(column, call.column_exponent);
  });
  scale_grid(reduced.bias, get_layout(call, OperandRole::bias).type,
             [&](int row, int /*column*/) { return call.exponent_c + rows.select(row, call.row_exponent); });
}

}  // namespace gemmfuzz
