#include "oracle/error_bound.h"

#include <algorithm>
#include <limits>

#include "model/layout.h"
#include "oracle/data_parameters.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Three products for the scales and alpha, two for beta and C's scale, two additions, and the conversion of the sum.
constexpr int kScalarOperations = 8;

/// Multiplies by components, since std::complex's operator* checks for NaN at every step.
ComplexLongDouble multiply_scalar(const ComplexDouble& factor, const ComplexLongDouble& value) {
  return {factor.real() * value.real() - factor.imag() * value.imag(),
          factor.real() * value.imag() + factor.imag() * value.real()};
}
long double multiply_scalar(const ComplexDouble& factor, long double value) { return factor.real() * value; }

/// Real calls skip the imaginary parts, since long double is slow.
template <typename Value, typename Part>
Value as(const std::complex<Part>& number) {
  if constexpr (std::is_same_v<Value, ComplexLongDouble>) {
    return number;
  } else {
    return number.real();
  }
}

double get_magnitude(long double number) { return std::abs(static_cast<double>(number)); }
double get_magnitude(const ComplexLongDouble& number) {
  return static_cast<double>(std::abs(number.real()) + std::abs(number.imag()));
}

/// Returns at least exp(error) - 1, which bounds a chain of relative errors that add up to `error`.
double bound_accumulated_error(double error) { return error < 1 ? error * (1 + error) : std::expm1(error); }

double round_to_format(NumberFormat format, long double value) {
  if (format.bytes == 8) return static_cast<double>(value);
  return format.bytes == 4 && !format.is_integer() ? static_cast<float>(value)
                                                   : round_to(format, static_cast<double>(value));
}

}  // namespace

ErrorBoundModel::ErrorBoundModel(const Call& call, const PrecisionModel& precision, bool assumes_small_partial_sums)
    : precision_(precision),
      is_complex_(is_complex(call.type)),
      assumes_small_partial_sums_(assumes_small_partial_sums),
      c_smallest_(smallest_normal(get_format(call.type_c))),
      bias_smallest_(smallest_normal(get_format(get_layout(call, OperandRole::bias).type))),
      scale_format_(get_format(scale_type(call))) {
  const NumberFormat scale = get_format(scale_type(call));
  exact_span_ = power_of_two(std::min(precision.sum_digits, scale.digits()));
  scalar_error_ = scale.is_integer() ? 0 : kScalarOperations * power_of_two(-scale.digits());
  const NumberFormat staged = get_format(call.type_c);
  const bool has_second_step = reads_c(call) || call.epilogue != Epilogue::none;
  if (has_second_step && !staged.is_integer() && staged.digits() < scale.digits()) {
    staged_span_ = power_of_two(staged.digits());
    staged_largest_ = largest_finite(staged);
    staged_smallest_ = smallest_normal(staged);
  }
}

double ErrorBoundModel::bound_flush_loss(const DotProduct& sum, const EpilogueInputs& addends, ComplexDouble c) const {
  const auto get_subnormal_part = [](double value, double smallest) {
    return std::abs(value) < smallest ? std::abs(value) : 0;
  };
  double loss = get_magnitude(addends.beta) *
                    (get_subnormal_part(c.real(), c_smallest_) + get_subnormal_part(c.imag(), c_smallest_)) +
                get_subnormal_part(addends.bias, bias_smallest_);
  // A library may multiply A or B by alpha first, as the reference BLAS does.
  const double smallest = smallest_normal(scale_format_);
  if (addends.alpha != 1.0 && get_quantum(addends.alpha) * sum.factor_quantum < smallest)
    loss += 2 * sum.terms * smallest * sum.largest_factor;
  return loss;
}

BoundedValue ErrorBoundModel::estimate(const DotProduct& sum, const EpilogueInputs& addends) const {
  return is_complex_ ? estimate_as<ComplexLongDouble>(sum, addends) : estimate_as<long double>(sum, addends);
}

template <typename Value>
BoundedValue ErrorBoundModel::estimate_as(const DotProduct& sum, const EpilogueInputs& addends) const {
  const auto value = as<Value>(sum.value);
  const bool adds_c = addends.beta != 0.0;
  if (sum.is_open || (sum.non_finite != 0 && addends.alpha == 0.0)) return {0, kInfinity};
  const double alpha = get_magnitude(addends.alpha);
  const bool has_finite_c = !adds_c || is_finite(addends.c);
  const ComplexDouble c = adds_c && has_finite_c ? addends.c : 0;
  const double added = get_magnitude(addends.beta) * get_magnitude(c) + std::abs(addends.bias);
  const double gauss_factor = precision_.is_gauss ? 2 : 1;

  // No partial sum exceeds the total of the positive terms, or of the negative ones.
  double max_partial_sum = is_complex_ ? gauss_factor * sum.magnitude : (sum.magnitude + get_magnitude(value)) / 2;
  if (assumes_small_partial_sums_) max_partial_sum = get_magnitude(value);
  const double quantum =
      std::min({sum.terms == 0 || alpha == 0 ? kInfinity : get_quantum(addends.alpha) * sum.quantum,
                adds_c ? get_quantum(addends.beta) * get_quantum(c) : kInfinity, get_quantum(addends.bias)});
  const double min_quantum = std::min(quantum, sum.terms == 0 ? kInfinity : sum.quantum);
  const bool may_flush = min_quantum < precision_.sum_smallest;

  const Value product = multiply_scalar(addends.alpha, value);
  const Value total = product + multiply_scalar(addends.beta, as<Value>(c)) + static_cast<long double>(addends.bias);
  BoundedValue result{total};
  const double flush_loss = bound_flush_loss(sum, addends, c);
  if (sum.input_loss > 0 || flush_loss > 0 || may_flush || alpha * max_partial_sum + added > exact_span_ * quantum) {
    // A complex scalar takes twice the operations, and the reference itself rounds once for each term.
    const double relative = sum.terms * (precision_.term_error + 0x1p-63) + (is_complex_ ? 2 : 1) * scalar_error_;
    const double inputs = alpha * sum.input_loss + flush_loss;
    result.error =
        gauss_factor * (inputs + bound_accumulated_error(relative) * (alpha * sum.magnitude + inputs + added));
    if (may_flush) result.error += (2 * sum.terms * std::max(alpha, 1.0) + kScalarOperations) * precision_.sum_smallest;
  }
  const double max_intermediate = get_magnitude(product) + result.error + added;
  if (staged_span_ > 0 && (result.error > 0 || max_intermediate > staged_span_ * quantum))
    result.error += 2 * max_intermediate / staged_span_;
  if (quantum < staged_smallest_) result.error += 2 * staged_smallest_;
  const bool may_overflow_factor =
      addends.alpha != 1.0 && gauss_factor * alpha * sum.largest_factor > largest_finite(scale_format_);
  if (may_overflow_factor ||
      std::max(max_partial_sum, alpha * max_partial_sum + added + result.error) > precision_.sum_largest ||
      (staged_span_ > 0 && max_intermediate > staged_largest_)) {
    return {0, kInfinity};
  }

  if (sum.non_finite != 0) result.non_finite = is_complex_ ? sum.non_finite : addends.alpha.real() * sum.non_finite;
  if (!has_finite_c) result.non_finite += addends.beta.real() * addends.c.real();
  const bool has_product = alpha > 0 && sum.terms > 0;
  result.is_sensitive_to_product =
      result.non_finite == 0 && 2 * result.error < get_magnitude(has_product ? product : total);
  return result;
}

Interval make_unbounded_interval() { return {-kInfinity, kInfinity, true}; }

[[gnu::flatten]] Interval compute_expected_interval(const BoundedValue& estimate, int component, NumberFormat format) {
  const bool may_saturate = format.bytes == 1 || format.is_integer();
  if (estimate.is_open() || (estimate.non_finite != 0 && may_saturate)) return make_unbounded_interval();
  if (std::isnan(estimate.non_finite)) return {kInfinity, -kInfinity, true};
  // A kernel may multiply an infinity by the zeros that pad its tile.
  if (estimate.non_finite != 0) return {estimate.non_finite, estimate.non_finite, true};

  const long double value = component == 0 ? estimate.value.real() : estimate.value.imag();
  const long double low = value - estimate.error;
  const long double high = value + estimate.error;
  if (may_saturate && std::max(-low, high) > largest_finite(format)) return make_unbounded_interval();
  Interval allowed{round_to_format(format, low)};
  allowed.high = estimate.error == 0 ? allowed.low : round_to_format(format, high);
  if (may_saturate && (estimate.error > 0 || allowed.low != value)) {
    // The rounding of these types is not documented, so both neighbours are accepted.
    const long double step = format.is_integer() ? 0.5
                                                 : std::max<long double>(std::abs(value), smallest_normal(format)) *
                                                       power_of_two(-format.digits());
    allowed = {round_to_format(format, low - step), round_to_format(format, high + step)};
  }
  const double smallest = smallest_normal(format);
  // The sign, which cannot be predicted, is tested last.
  if (std::abs(low) < smallest && low > 0) allowed.low = 0;
  if (std::abs(high) < smallest && high < 0) allowed.high = 0;
  return allowed;
}

}  // namespace gemmfuzz
