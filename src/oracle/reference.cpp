#include "oracle/reference.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

#include "oracle/data_parameters.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

struct PackedElement {
  double real = 0, imaginary = 0;  ///< Scaled; 0 in place of a non-finite value.
  double magnitude = 0;
  double nonzero_flag = 0;  ///< 1 if the value is nonzero, otherwise 0.
};

/// One row of A or column of B.
struct PackedVector {
  std::span<PackedElement> entries;
  std::span<ComplexDouble> stored;
  double quantum = std::numeric_limits<double>::infinity();
  double largest = 0;
  double scale_ratio = 1;           ///< The largest scale of any entry.
  bool is_rounded = false;          ///< A permitted conversion changes some entry.
  bool has_special_values = false;  ///< Some entry is non-finite, or may be flushed.
  bool overflows = false;
};

/// All rows of A or columns of B, packed to keep the inner loop simple.
class PackedOperand {
 public:
  PackedOperand(const ReducedProblem& reduced, const Call& call, const PrecisionModel& precision,
                const std::vector<ClassPopulation>& k_populations, bool is_a) {
    const Tensor3<ComplexDouble>& values = is_a ? reduced.a : reduced.b;
    const Tensor3<ComplexDouble>& scales = is_a ? reduced.scale_a : reduced.scale_b;
    const bool by_square_block = call.scaling == (is_a ? ScaleMode::block_a : ScaleMode::block_b);
    const std::vector<ClassPopulation> line_populations =
        by_square_block ? count_class_populations(is_a ? reduced.rows : reduced.columns)
                        : std::vector<ClassPopulation>();
    const auto get_block_index = [](const ClassPopulation& population) {
      return static_cast<int>(std::max<std::int64_t>(population.example, 0) / kScaleBlock % ClassMap::kBlockPeriod);
    };
    const bool has_blocks = has_block_scales(call.scaling);
    lines_ = Tensor3<PackedVector>(values.sizes()[is_a ? 0 : 1], 1, values.sizes()[2]);
    entries_.resize(lines_.cells().size() * k_populations.size());
    stored_.resize(entries_.size());
    std::size_t start = 0;
    lines_.for_each([&](int index, int /*column*/, int batch_index) {
      PackedVector& line = lines_(index, 0, batch_index);
      line.entries = std::span(entries_).subspan(start, k_populations.size());
      line.stored = std::span(stored_).subspan(start, k_populations.size());
      start += k_populations.size();
      const int scale_row =
          by_square_block ? get_block_index(line_populations[static_cast<std::size_t>(index)]) : index;
      for (std::size_t at = 0; at < k_populations.size(); ++at) {
        if (k_populations[at].count == 0) continue;
        const auto k = static_cast<int>(at);
        const ComplexDouble& stored = is_a ? values(index, k, batch_index) : values(k, index, batch_index);
        line.stored[at] = stored;
        const double scale = scales(scale_row, has_blocks ? get_block_index(k_populations[at]) : 0, 0).real();
        pack_element(line, line.entries[at], stored.real(), stored.imag(), scale, precision);
      }
      line.is_rounded |= precision.is_emulated && line.largest >= line.quantum * std::ldexp(1.0, precision.row_digits);
    });
  }

  [[nodiscard]] const PackedVector& at(int index, int batch_index) const { return lines_(index, 0, batch_index); }

 private:
  static void pack_element(PackedVector& line, PackedElement& entry, double real, double imaginary, double scale,
                           const PrecisionModel& precision) {
    if (!std::isfinite(real) || !std::isfinite(imaginary)) {
      line.has_special_values = true;
      return;
    }
    const double size = std::abs(real) + std::abs(imaginary);
    if (size == 0) return;
    const double quantum = std::min(get_quantum(real), get_quantum(imaginary));
    const auto may_be_flushed = [&](double part) { return part != 0 && std::abs(part) < precision.input_smallest; };
    entry = {real * scale, imaginary * scale, size * std::abs(scale), 1};
    line.quantum = std::min(line.quantum, scale == 1 ? quantum : quantum * get_quantum(scale));
    line.largest = std::max(line.largest, size * std::abs(scale));
    line.scale_ratio = std::max(line.scale_ratio, std::abs(scale));
    line.is_rounded |= size >= quantum * power_of_two(precision.input_digits);
    line.has_special_values |=
        quantum < precision.input_smallest && (may_be_flushed(real) || may_be_flushed(imaginary));
    line.overflows |= size > precision.input_largest;
  }

  Tensor3<PackedVector> lines_;
  std::vector<PackedElement> entries_;
  std::vector<ComplexDouble> stored_;
};

template <bool is_complex>
DotProduct dot(const PackedVector& a, const PackedVector& b, std::span<const double> counts) {
  long double real = 0;
  long double imaginary = 0;
  double magnitude = 0;
  double terms = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const PackedElement& left = a.entries[at];
    const PackedElement& right = b.entries[at];
    const long double weighted = static_cast<long double>(counts[at]) * left.real;
    real += weighted * right.real;
    if constexpr (is_complex) {
      const long double weighted_imaginary = static_cast<long double>(counts[at]) * left.imaginary;
      real -= weighted_imaginary * right.imaginary;
      imaginary += weighted * right.imaginary + weighted_imaginary * right.real;
    }
    magnitude += counts[at] * left.magnitude * right.magnitude;
    terms += counts[at] * left.nonzero_flag * right.nonzero_flag;
  }
  return {{real, imaginary}, magnitude, is_complex ? 2 * terms : terms, a.quantum * b.quantum};
}

/// Returns the quantum of the terms themselves, which `expK` makes far larger than the product of the lines' quanta.
double get_term_quantum(const PackedVector& a, const PackedVector& b) {
  double quantum = std::numeric_limits<double>::infinity();
  for (const auto& [left, right] : std::views::zip(a.entries, b.entries)) {
    quantum = std::min(quantum, get_quantum(ComplexDouble(left.real, left.imaginary)) *
                                    get_quantum(ComplexDouble(right.real, right.imaginary)));
  }
  return quantum;
}

void add_special_terms(DotProduct& sum, const PackedVector& a, const PackedVector& b, std::span<const double> counts,
                       const PrecisionModel& precision) {
  for (std::size_t at = 0; at < counts.size(); ++at) {
    for (const auto& [factor, other] : {std::pair{&a, &b}, {&b, &a}}) {
      const ComplexDouble value = factor->stored[at];
      if (!is_finite(value)) {
        // A library may skip or flush the other factor, and the sign of a scale is not tracked here.
        sum.is_open |= get_magnitude(other->stored[at]) < precision.input_smallest;
        sum.non_finite += value.real() * other->stored[at].real();
      } else if (get_magnitude(value) != 0 && get_quantum(value) < precision.input_smallest) {
        sum.input_loss +=
            counts[at] * 2 * precision.input_smallest * factor->scale_ratio * other->entries[at].magnitude;
      }
    }
  }
}

}  // namespace

Tensor3<DotProduct> multiply(const ReducedProblem& reduced, const Call& call, const PrecisionModel& precision) {
  const std::vector<ClassPopulation> k_populations = count_class_populations(reduced.depth);
  std::vector<double> counts(k_populations.size());
  std::ranges::transform(k_populations, counts.begin(),
                         [](const ClassPopulation& population) { return static_cast<double>(population.count); });
  const PackedOperand rows(reduced, call, precision, k_populations, true);
  const PackedOperand columns(reduced, call, precision, k_populations, false);
  const bool has_negative_scale = call.scale_a < 0 || call.scale_b < 0;
  Tensor3<DotProduct> sums(reduced.rows.class_count(), reduced.columns.class_count(), reduced.batch.class_count());
  sums.for_each([&](int row, int column, int batch_index) {
    const PackedVector& a = rows.at(row, batch_index);
    const PackedVector& b = columns.at(column, batch_index);
    DotProduct& sum = sums(row, column, batch_index);
    sum = is_complex(call.type) ? dot<true>(a, b, counts) : dot<false>(a, b, counts);
    if (call.k_exponent != 0) sum.quantum = get_term_quantum(a, b);
    sum.largest_factor = std::max(a.largest, b.largest);
    sum.factor_quantum = std::min(a.quantum, b.quantum);
    if (a.is_rounded || b.is_rounded) {
      sum.input_loss = precision.input_error * (2 + precision.input_error) * sum.magnitude +
                       precision.fixed_point_error * sum.terms * a.largest * b.largest;
      sum.quantum = 0;
    }
    if (a.has_special_values || b.has_special_values) add_special_terms(sum, a, b, counts, precision);
    sum.is_open |= a.overflows || b.overflows || (std::isnan(sum.non_finite) && !precision.propagates_nan) ||
                   (std::isinf(sum.non_finite) && (precision.is_emulated || has_negative_scale));
  });
  return sums;
}

void add_term(DotProduct& sum, double term, std::int64_t count) {
  if (count == 0 || term == 0) return;
  if (!std::isfinite(term)) {
    sum.is_open = true;
    return;
  }
  sum.value += static_cast<long double>(count) * term;
  sum.magnitude += static_cast<double>(count) * std::abs(term);
  sum.quantum = sum.terms == 0 ? get_quantum(term) : std::min(sum.quantum, get_quantum(term));
  sum.terms += static_cast<double>(count);
}

}  // namespace gemmfuzz
