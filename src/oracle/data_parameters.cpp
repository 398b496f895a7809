#include "oracle/data_parameters.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/layout.h"
#include "model/precision_model.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// The largest integer that every input type holds.
constexpr int kFloatAmplitude = 7;
constexpr std::int64_t kMinTerms = 16;

/// Returns the factor by which the scalars enlarge the product, in units of their common quantum.
double get_scalar_growth(const Call& call) {
  const double scale = call.scale_a * call.scale_b;
  const double quantum =
      std::min({get_quantum(call.alpha * scale), get_quantum(call.alpha_im), get_quantum(call.beta * call.scale_c),
                get_quantum(call.beta_im), adds_bias(call.epilogue) ? 1.0 : get_quantum(0)});
  const double alpha = std::abs(call.alpha * scale) + std::abs(call.alpha_im);
  const double multiples = (has_alpha_vector(call.scalars) ? 2 : 1) * (call.scaling == ScaleMode::tensor ? 1 : 4);
  // Above 8 the scalars are not small integers, and no data would make the result exact.
  return std::clamp(alpha / quantum, 1.0, 8.0) * multiples;
}

int get_max_amplitude(double budget, int limit) {
  return static_cast<int>(std::clamp(std::floor(std::sqrt(std::max(budget, 0.0))), 1.0, static_cast<double>(limit)));
}

void choose_integer_parameters(DataParameters& parameters, const Call& call, const PrecisionModel& precision,
                               std::int64_t k) {
  // A complex term is four products, and three-multiplication forms double them.
  const double growth = get_scalar_growth(call) * (is_complex(call.type) ? 8 : 1);
  const double budget = 0.75 * power_of_two(precision.sum_digits) / growth;
  const double result_budget = power_of_two(get_format(call.out).digits());
  const int limit = get_max_amplitude(result_budget / 4, call.type == DataType::i8 ? 128 : kFloatAmplitude);
  parameters.first_amplitude = std::max(get_max_amplitude(budget / 4, limit), 2);
  const double remaining_budget = budget - parameters.first_amplitude * parameters.first_amplitude;
  const std::int64_t provable_term_count =
      std::min(k, std::max(static_cast<std::int64_t>(remaining_budget), kMinTerms));
  parameters.terms = call.data == DataPattern::dense ? k : provable_term_count;
  parameters.amplitude =
      get_max_amplitude(remaining_budget / static_cast<double>(std::max<std::int64_t>(provable_term_count, 1)), limit);
  parameters.is_balanced =
      parameters.terms > provable_term_count ||
      static_cast<double>(parameters.terms) * parameters.amplitude * parameters.amplitude * growth > result_budget;
}

}  // namespace

DataParameters choose_data_parameters(const Call& call) {
  // The machine's environment widens bounds, but must not change data.
  const PrecisionModel precision = get_precision_model(call, TargetInfo{});
  const std::int64_t k = get_problem_size(call).depth;
  DataParameters parameters;
  choose_integer_parameters(parameters, call, precision, k);
  if (is_integer(call.type)) return parameters;

  const NumberFormat a = get_format(call.type);
  const NumberFormat b = get_format(call.type_b);
  if (call.data == DataPattern::precision) {
    parameters.terms = 0;
    parameters.digits = std::min({a.digits(), b.digits(), precision.input_digits, precision.sum_digits});
    parameters.cancelling_exponent = std::min(precision.sum_digits - 4, 2 * std::min(a.bias(), b.bias()));
  }
  if (call.data == DataPattern::random) {
    constexpr double kMaxRelativeBound = 1.0 / 32;
    parameters.terms =
        std::min(k, std::max(static_cast<std::int64_t>(kMaxRelativeBound / precision.term_error), kMinTerms));
    // Keeps a sum with large k inside the range of a narrow output type.
    const double max_sum = largest_finite(get_format(call.out)) / 64;
    while (static_cast<double>(parameters.terms) * parameters.scale * parameters.scale > max_sum) parameters.scale /= 2;
  }
  return parameters;
}

}  // namespace gemmfuzz
