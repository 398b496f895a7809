#include "oracle/reference_result.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "oracle/data_parameters.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr BoundedValue kUnboundedValue{0, std::numeric_limits<double>::infinity()};

/// The hardware's tanh is accurate to 2^-11, and so is the f16 arithmetic around it.
constexpr double kTanhError = 0x1p-10;
constexpr double kMaxGeluSlope = 1.13;
constexpr double kGeluCubic = 0.044715;
constexpr double kGeluRate = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

double get_real_part(const BoundedValue& estimate) { return static_cast<double>(estimate.value.real()); }
bool is_finite_and_bounded(const BoundedValue& estimate) { return !estimate.is_open() && estimate.non_finite == 0; }

BoundedValue make_bounded_value(long double low, long double high) {
  constexpr double kHalfRoundedUp = 0.5 + 0x1p-50;  // So that both ends stay inside.
  return {(low + high) / 2, static_cast<double>(high - low) * kHalfRoundedUp};
}

double gelu_tanh(double x) { return std::tanh(kGeluRate * (x + kGeluCubic * x * x * x)); }

bool has_activation(Epilogue epilogue) {
  return applies_relu(epilogue) || applies_gelu(epilogue) || reads_aux(epilogue);
}

BoundedValue apply_activation(const BoundedValue& input, Epilogue epilogue, double aux, double roundoff) {
  if (!is_finite_and_bounded(input)) return kUnboundedValue;
  const long double value = input.value.real();
  const double x = get_real_part(input);
  const double max_magnitude = std::abs(x) + input.error;
  const double tolerance = kTanhError + 8 * roundoff;
  if (applies_relu(epilogue))
    return make_bounded_value(std::max(value - input.error, 0.0L), std::max(value + input.error, 0.0L));
  if (applies_drelu(epilogue)) return aux != 0 ? input : BoundedValue{};
  if (applies_gelu(epilogue))
    return {0.5 * x * (1 + gelu_tanh(x)), kMaxGeluSlope * input.error + tolerance * max_magnitude};
  const double tanh = gelu_tanh(aux);
  const double inner_slope = kGeluRate * (1 + 3 * kGeluCubic * aux * aux);
  const double slope = 0.5 * (1 + tanh) + 0.5 * aux * (1 - tanh * tanh) * inner_slope;
  return {x * slope, kMaxGeluSlope * input.error + tolerance * (0.5 + std::abs(aux) * inner_slope) * max_magnitude};
}

BoundedValue apply_scale(BoundedValue estimate, double scale) {
  if (!is_finite_and_bounded(estimate)) return kUnboundedValue;
  scale = static_cast<float>(scale);
  const bool is_exact = get_quantum(scale) == std::abs(scale);
  estimate.value *= scale;
  estimate.error = estimate.error * std::abs(scale) + (is_exact ? 0 : 0x1p-22 * std::abs(get_real_part(estimate)));
  return estimate;
}

void scale_each(Tensor3<BoundedValue>& estimates, double scale) {
  if (scale == 1) return;
  for (BoundedValue& estimate : estimates.cells()) estimate = apply_scale(estimate, scale);
}

/// The classes that occur, since a maximum or sum must leave out those that do not.
struct ClassPopulations {
  std::vector<ClassPopulation> rows, columns, batch;

  [[nodiscard]] std::int64_t count(int row, int column, int batch_index) const {
    const auto at = [](const std::vector<ClassPopulation>& classes, int index) {
      return classes[static_cast<std::size_t>(index)].count;
    };
    return at(rows, row) > 0 && at(batch, batch_index) > 0 ? at(columns, column) : 0;
  }
};

BoundedValue compute_amax(const Tensor3<BoundedValue>& values, const ClassPopulations& populations) {
  long double low = 0;
  long double high = 0;
  bool is_open = false;
  values.for_each([&](int row, int column, int batch_index) {
    if (populations.count(row, column, batch_index) == 0) return;
    const BoundedValue& estimate = values(row, column, batch_index);
    is_open |= !is_finite_and_bounded(estimate);
    low = std::max(low, std::abs(estimate.value.real()) - estimate.error);
    high = std::max(high, std::abs(estimate.value.real()) + estimate.error);
  });
  return is_open ? kUnboundedValue : make_bounded_value(low, high);
}

Tensor3<BoundedValue> sum_result_rows(const Tensor3<BoundedValue>& result, const ClassPopulations& populations,
                                      const Call& call, const ErrorBoundModel& bounds) {
  const NumberFormat stored = get_format(call.type_c);
  Tensor3<DotProduct> sums(result.sizes()[0], 1, result.sizes()[2]);
  result.for_each([&](int row, int column, int batch_index) {
    const std::int64_t count = populations.count(row, column, batch_index);
    if (count == 0) return;
    const BoundedValue& term = result(row, column, batch_index);
    DotProduct& sum = sums(row, 0, batch_index);
    const double value = get_real_part(term);
    sum.is_open |= !is_finite_and_bounded(term) || std::abs(value) + term.error > largest_finite(stored);
    add_term(sum, value, count);
    // The terms may be read back from the result, rounded.
    const bool is_exact = term.error == 0 && round_to(stored, value) == value;
    const double loss = is_exact ? 0
                                 : term.error + (std::abs(value) + term.error) * power_of_two(-stored.digits()) +
                                       smallest_normal(stored);
    sum.input_loss += static_cast<double>(count) * loss;
    if (value == 0 && loss > 0) sum.terms += static_cast<double>(count);
  });
  Tensor3<BoundedValue> totals(sums.sizes()[0], 1, sums.sizes()[2]);
  std::ranges::transform(sums.cells(), totals.cells().begin(),
                         [&](const DotProduct& sum) { return bounds.estimate(sum, {}); });
  return totals;
}

Tensor3<BoundedValue> sum_input(const ReducedProblem& reduced, const Call& call, const PrecisionModel& precision,
                                const ErrorBoundModel& bounds) {
  const bool of_a = call.epilogue == Epilogue::bgrada;
  const std::vector<ClassPopulation> k_populations = count_class_populations(reduced.depth);
  Tensor3<BoundedValue> totals((of_a ? reduced.rows : reduced.columns).class_count(), 1, reduced.batch.class_count());
  totals.for_each([&](int line, int /*column*/, int batch_index) {
    DotProduct sum;
    for (int k = 0; k < reduced.depth.class_count(); ++k) {
      const double term = (of_a ? reduced.a(line, k, batch_index) : reduced.b(k, line, batch_index)).real();
      const std::int64_t count = k_populations[static_cast<std::size_t>(k)].count;
      add_term(sum, term, count);
      if (term != 0 && std::abs(term) < precision.input_smallest)
        sum.input_loss += static_cast<double>(count) * precision.input_smallest;
      if (std::abs(term) >= get_quantum(term) * power_of_two(precision.input_digits)) {
        sum.input_loss += static_cast<double>(count) * std::abs(term) * precision.input_error;
      }
      sum.is_open |= count > 0 && std::abs(term) > precision.input_largest;
    }
    const BoundedValue unscaled = bounds.estimate(sum, {});
    // cuBLAS does not document whether alpha and the scales apply, so only a call without them gets a tight bound.
    const bool has_factor = call.alpha != 1 || has_alpha_vector(call.scalars) ||
                            has_operand(call, OperandRole::scale_a) || has_operand(call, OperandRole::scale_b);
    const double factor = 8 * std::max(std::abs(call.alpha), 1.0) * std::max(std::abs(call.scale_a), 1.0) *
                          std::max(std::abs(call.scale_b), 1.0);
    totals(line, 0, batch_index) =
        has_factor ? BoundedValue{0, factor * (std::abs(get_real_part(unscaled)) + unscaled.error)} : unscaled;
  });
  return totals;
}

/// The scalars of an FP8 product may be multiplied in any order, in f32. A sum of FP8 terms lies between 2^-32 and
/// 2^56, so no partial product leaves that range while the scalars' exponents add up to at most 64.
bool may_leave_scale_range(const Call& call, double c) {
  if (!is_fp8(call.type)) return false;
  const auto sum_exponents = [](std::initializer_list<double> factors) {
    int total = 0;
    for (const double factor : factors)
      total += factor == 0 || !std::isfinite(factor) ? 0 : std::abs(std::ilogb(factor));
    return total;
  };
  return sum_exponents({call.alpha, call.scale_a, call.scale_b, call.scale_d, call.scale_aux}) > 64 ||
         (reads_c(call) && call.scale_c != 1 && sum_exponents({call.beta, call.scale_c, call.scale_d, c}) > 120);
}

}  // namespace

ReferenceResult compute_reference(const ReducedProblem& reduced, const Call& call, const TargetInfo& target_info,
                                  bool assumes_small_partial_sums) {
  const PrecisionModel precision = get_precision_model(call, target_info);
  const ErrorBoundModel bounds(call, precision, assumes_small_partial_sums);
  const Tensor3<DotProduct> sums = multiply(reduced, call, precision);
  const double roundoff = power_of_two(-get_format(scale_type(call)).digits());
  const double scale_c = static_cast<float>(call.scale_c);

  ReferenceResult reference;
  reference.result = Tensor3<BoundedValue>(sums.sizes()[0], sums.sizes()[1], sums.sizes()[2]);
  if (writes_aux(call.epilogue)) reference.aux = reference.result;
  sums.for_each([&](int row, int column, int batch_index) {
    const EpilogueInputs addends{reduced.alpha(row, 0, batch_index), scale_c * reduced.beta(row, 0, 0),
                                 reduced.c(row, column, batch_index), reduced.bias(row, 0, batch_index).real()};
    BoundedValue& estimate = reference.result(row, column, batch_index);
    // Built in place, since copying a long double that has just been stored stalls the processor.
    new (&estimate) BoundedValue(bounds.estimate(sums(row, column, batch_index), addends));
    if (may_leave_scale_range(call, addends.c.real())) estimate = kUnboundedValue;
    reference.is_vacuous &= !estimate.is_sensitive_to_product;
    if (writes_aux(call.epilogue)) reference.aux(row, column, batch_index) = estimate;
    if (has_activation(call.epilogue))
      estimate = apply_activation(estimate, call.epilogue, reduced.aux(row, column, batch_index).real(), roundoff);
  });

  if (writes_bias(call.epilogue) || call.amax || call.amax_aux) {
    const ClassPopulations populations{count_class_populations(reduced.rows), count_class_populations(reduced.columns),
                                       count_class_populations(reduced.batch)};
    // Only the terms of the product are balanced to sum to zero.
    const ErrorBoundModel proven(call, precision, false);
    if (sums_result_rows(call.epilogue))
      reference.bias_gradient = sum_result_rows(reference.result, populations, call, proven);
    if (sums_input(call.epilogue)) reference.bias_gradient = sum_input(reduced, call, precision, proven);
    if (call.amax) reference.amax = compute_amax(reference.result, populations);
    if (call.amax_aux) reference.amax_aux = compute_amax(reference.aux, populations);
  }
  scale_each(reference.result, call.scale_d);
  scale_each(reference.aux, call.scale_aux);
  return reference;
}

}  // namespace gemmfuzz
