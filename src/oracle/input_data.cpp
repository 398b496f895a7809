#include "oracle/input_data.h"

#include <numeric>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// A view of A or B, indexed by line (a row of A or a column of B), k index and batch index.
class OperandView {
 public:
  OperandView(Tensor3<ComplexDouble>& grid, bool is_a, DataType type) : grid_(&grid), is_a_(is_a), type_(type) {}

  [[nodiscard]] int line_count() const { return grid_->sizes()[is_a_ ? 0 : 1]; }
  [[nodiscard]] int batch_count() const { return grid_->sizes()[2]; }
  [[nodiscard]] ComplexDouble& at(int line, int k, int batch_index) const {
    return is_a_ ? (*grid_)(line, k, batch_index) : (*grid_)(k, line, batch_index);
  }

  template <typename Visit>
  void for_each_line(Visit visit) const {
    for (int batch_index = 0; batch_index < batch_count(); ++batch_index) {
      for (int line = 0; line < line_count(); ++line) visit(line, batch_index);
    }
  }

  /// Sets index `k` of every line. `sample` returns each component.
  template <typename Sampler>
  void fill(int k, Sampler sample) const {
    for_each_line([&](int line, int batch_index) {
      ComplexDouble& number = at(line, k, batch_index);
      number.real(round_to(get_format(type_), sample()));
      if (is_complex(type_)) number.imag(round_to(get_format(type_), sample()));
    });
  }

 private:
  Tensor3<ComplexDouble>* grid_;
  bool is_a_;
  DataType type_;
};

using OperandViews = std::array<OperandView, 2>;

/// Assigns each line a distinct value at index `k`, as far as `amplitude` provides enough values.
void assign_distinct_values(const OperandView& factor, int k, int amplitude, DeterministicRng& rng) {
  std::vector<int> values(static_cast<std::size_t>(2 * amplitude));
  std::ranges::iota(values, -amplitude);
  values[static_cast<std::size_t>(amplitude)] = amplitude == 128 ? 127 : amplitude;
  rng.shuffle(std::span(values));
  factor.for_each_line([&](int line, int batch_index) {
    factor.at(line, k, batch_index).real(values[static_cast<std::size_t>(line + batch_index) % values.size()]);
  });
}

/// Makes the terms of one period cancel: in pairs, and three together since the period is odd.
void make_period_sum_zero(const OperandViews& factors, int first_class, int nonzero_class_count,
                          DeterministicRng& rng) {
  std::vector<int> order(static_cast<std::size_t>(nonzero_class_count));
  std::ranges::iota(order, first_class);
  rng.shuffle(std::span(order));
  const auto copy = [](const OperandView& factor, int from, int to, double multiplier) {
    factor.for_each_line([&](int line, int batch_index) {
      factor.at(line, to, batch_index) = multiplier * factor.at(line, from, batch_index);
    });
  };
  copy(factors[0], order[0], order[1], 1);
  copy(factors[0], order[0], order[2], -1);
  factors[1].fill(order[0], [&] { return rng.sign(); });
  copy(factors[1], order[0], order[1], 1);
  copy(factors[1], order[0], order[2], 2);
  for (std::size_t pair = 3; pair + 1 < order.size(); pair += 2) {
    const double sign = rng.sign();
    copy(factors[0], order[pair], order[pair + 1], sign);
    copy(factors[1], order[pair], order[pair + 1], -sign);
  }
}

void fill_integers(const ReducedProblem& reduced, const OperandViews& factors,
                   const std::vector<int>& nonzero_k_classes, const DataParameters& parameters, DeterministicRng& rng) {
  for (const OperandView& factor : factors) {
    for (const int k : nonzero_k_classes)
      factor.fill(k, [&] { return rng.sample_nonzero_integer(parameters.amplitude); });
    assign_distinct_values(factor, reduced.depth.class_of(0), parameters.first_amplitude, rng);
  }
  if (!parameters.is_balanced || reduced.depth.is_identity()) return;
  for (int first = 0; first < reduced.depth.class_count(); first += reduced.depth.classes_per_block) {
    make_period_sum_zero(factors, first, reduced.depth.live, rng);
  }
}

/// Writes either one term that needs every bit of an input, or three terms that cancel to a small one.
void fill_precision_data(const ReducedProblem& reduced, const OperandViews& factors, const Call& call,
                         const DataParameters& parameters, DeterministicRng& rng) {
  const ClassMap& k = reduced.depth;
  const std::array k_classes = {k.class_of(0), k.class_of(k.is_identity() ? k.size / 2 : k.singles[2]),
                                k.class_of(k.size - 1)};
  if (call.seed % 3 == 2 && k.size >= 3) {
    for (std::size_t factor_index = 0; factor_index < factors.size(); ++factor_index) {
      const OperandView& factor = factors[factor_index];
      factor.fill(k_classes[1], [&] { return rng.sample_nonzero_integer(2); });
      factor.fill(k_classes[0], [&] {
        return rng.sign() * power_of_two((parameters.cancelling_exponent + static_cast<int>(factor_index)) / 2);
      });
      factor.for_each_line([&](int line, int batch_index) {
        factor.at(line, k_classes[2], batch_index) =
            (factor_index == 0 ? 1.0 : -1.0) * factor.at(line, k_classes[0], batch_index);
      });
    }
    return;
  }
  const int k_class = k_classes[static_cast<std::size_t>(call.seed / 6) % k_classes.size()];
  const auto full = static_cast<std::size_t>(call.seed % 2);
  factors[full].fill(k_class, [&] {
    const std::uint64_t odd = rng.bits() >> (64 - parameters.digits) | 1ULL << (parameters.digits - 1) | 1;
    return rng.sign() * static_cast<double>(odd) * power_of_two(1 - parameters.digits);
  });
  factors[1 - full].fill(k_class, [&] {
    const double sign = rng.sign();
    return sign * power_of_two(rng.uniform_below(3) - 1);
  });
}

/// Makes one element, in singleton classes, the maximum: amax only tests the position that holds the maximum.
void insert_unique_maximum(ReducedProblem& reduced, const DataParameters& parameters, DeterministicRng& rng) {
  const auto sample_singleton_class = [&](const ClassMap& map) {
    return map.class_of(map.is_identity() ? rng.uniform_below(map.size)
                                          : std::span(map.singles)[rng.uniform_below(std::size(map.singles))]);
  };
  const int row = sample_singleton_class(reduced.rows);
  const int column = sample_singleton_class(reduced.columns);
  const int batch_index = sample_singleton_class(reduced.batch);
  for (const std::int64_t index : {std::int64_t{0}, reduced.depth.size - 1}) {
    reduced.a(row, reduced.depth.class_of(index), batch_index) = parameters.first_amplitude + 1;
    reduced.b(reduced.depth.class_of(index), column, batch_index) = parameters.first_amplitude + 1;
  }
}

}  // namespace

double sample_real(DeterministicRng& rng) {
  constexpr std::uint64_t kHalf = 0x3FE0000000000000;
  constexpr std::uint64_t kSignFractionAndLowestExponentBit = 0x801FFFFFFFFFFFFF;
  return std::bit_cast<double>(kHalf | (rng.bits() & kSignFractionAndLowestExponentBit));
}

void fill_input_matrices(ReducedProblem& reduced, const Call& call, const DataParameters& parameters) {
  if (reduced.depth.size == 0) return;
  DeterministicRng rng(call.seed, DeterministicRng::Purpose::product);
  const OperandViews factors = {OperandView(reduced.a, true, call.type), OperandView(reduced.b, false, call.type_b)};
  std::vector<int> nonzero_k_classes;
  for (int k = 0; k < reduced.depth.class_count(); ++k) {
    const bool is_zero_class =
        reduced.depth.live < reduced.depth.period && k % reduced.depth.classes_per_block == reduced.depth.live;
    if (!is_zero_class) nonzero_k_classes.push_back(k);
  }
  const DataPattern data = is_integer(call.type) ? DataPattern::exact : call.data;
  if (data == DataPattern::precision) {
    fill_precision_data(reduced, factors, call, parameters, rng);
  } else if (data == DataPattern::random) {
    for (const OperandView& factor : factors) {
      for (const int k : nonzero_k_classes) factor.fill(k, [&] { return parameters.scale * sample_real(rng); });
    }
  } else {
    fill_integers(reduced, factors, nonzero_k_classes, parameters, rng);
    if (call.amax || call.amax_aux) insert_unique_maximum(reduced, parameters, rng);
  }
  // Negating -128 leaves int8's range.
  if (!is_integer(call.type)) return;
  for (Tensor3<ComplexDouble>* grid : {&reduced.a, &reduced.b}) {
    for (ComplexDouble& number : grid->cells()) number = stored_as(call.type, number);
  }
}

}  // namespace gemmfuzz
