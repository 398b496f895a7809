#include <cmath>
#include <limits>

#include "oracle/input_data.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

enum class SpecialValueKind : std::uint8_t { nan_in_a, infinity_in_b, non_finite_c, subnormal_row, huge_row, count };

ComplexDouble make_non_finite(DataType type, bool infinite) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  // Which component of a complex result an infinity reaches depends on how the product is formed.
  if (is_complex(type)) return {kNan, kNan};
  return infinite && get_format(type).has_infinity ? std::numeric_limits<double>::infinity() : kNan;
}

void scale_row(ReducedProblem& reduced, DataType type, int row, double factor) {
  for (int batch_index = 0; batch_index < reduced.a.sizes()[2]; ++batch_index) {
    for (int k = 0; k < reduced.a.sizes()[1]; ++k) {
      const ComplexDouble scaled = stored_as(type, factor * reduced.a(row, k, batch_index));
      // An exponent key may have brought the row near the end of the range already.
      if (std::isfinite(scaled.real()) && std::isfinite(scaled.imag())) reduced.a(row, k, batch_index) = scaled;
    }
  }
}

}  // namespace

void insert_special_values(ReducedProblem& reduced, const Call& call) {
  if (is_integer(call.type) || !get_problem_size(call).has_output() || reduced.depth.size == 0) return;
  DeterministicRng rng(~call.seed, DeterministicRng::Purpose::product);
  const auto sample_edge_class = [&](const ClassMap& map) {
    return map.class_of(rng.uniform_below(2) == 0 ? 0 : map.size - 1);
  };
  const int row = sample_edge_class(reduced.rows);
  const int column = sample_edge_class(reduced.columns);
  const int k = sample_edge_class(reduced.depth);
  const int batch_index = sample_edge_class(reduced.batch);
  const NumberFormat input = get_format(call.type);
  const int headroom = 10 + bit_count(reduced.depth.size);
  switch (static_cast<SpecialValueKind>(call.seed % static_cast<int>(SpecialValueKind::count))) {
    case SpecialValueKind::nan_in_a: reduced.a(row, k, batch_index) = make_non_finite(call.type, false); break;
    case SpecialValueKind::infinity_in_b: reduced.b(k, column, batch_index) = make_non_finite(call.type_b, true); break;
    case SpecialValueKind::non_finite_c:
      reduced.c(row, column, batch_index) = make_non_finite(call.type_c, rng.uniform_below(2) == 0);
      break;
    case SpecialValueKind::subnormal_row: scale_row(reduced, call.type, row, smallest_normal(input) / 4); break;
    default:
      scale_row(reduced, call.type, row,
                power_of_two(std::max(0, std::min(input.bias() - 3, get_format(call.out).bias() - headroom))));
  }
}

}  // namespace gemmfuzz
