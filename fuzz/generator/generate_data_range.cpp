#include <algorithm>
#include <cmath>

#include "fuzz/generator/call_builder.h"
#include "model/layout.h"
#include "model/precision_model.h"
#include "model/problem_size.h"
#include "model/rounding.h"
#include "model/type_combinations.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Unscaled inputs are below 2^kValueBits.
constexpr int kValueBits = 3;

/// The exponents by which ordinary values can be scaled and stay within a type.
struct ExponentRange {
  std::int64_t min, max;

  [[nodiscard]] bool contains(std::int64_t exponent) const { return min <= exponent && exponent <= max; }
};

ExponentRange make_range(double min_value, double max_value, std::int64_t headroom_bits) {
  return {std::ilogb(min_value), std::max<std::int64_t>(std::ilogb(max_value) - headroom_bits, 0)};
}

ExponentRange get_type_range(DataType type, std::int64_t headroom_bits = kValueBits) {
  if (is_integer(type)) return {0, 0};
  return make_range(smallest_normal(get_format(type)), largest_finite(get_format(type)), headroom_bits);
}

/// Returns 0 with probability 1 - `probability`. Otherwise samples the whole range, its ends, or the magnitudes of
/// weights and gradients.
std::int64_t sample_exponent(RandomSource& rng, const ExponentRange& range, double probability) {
  if (!rng.sample_bool(probability)) return 0;
  switch (rng.sample_between(0, 7)) {
    case 0: return std::min(range.min + rng.sample_between(0, 4), range.max);
    case 1: return std::max(range.max - rng.sample_between(0, 4), range.min);
    case 2:
    case 3: return rng.sample_between(std::max<std::int64_t>(range.min, -32), std::min<std::int64_t>(range.max, 16));
    default: return rng.sample_between(range.min, range.max);
  }
}

/// The exponents of the factors of one call's product.
struct Exponents {
  std::int64_t a = 0, b = 0, alpha = 0, scale_a = 0, scale_b = 0, row = 0, column = 0, k = 0;

  [[nodiscard]] std::int64_t get_result() const { return a + b + alpha + scale_a + scale_b; }
};

/// Samples exponents for which every permitted intermediate value stays in range, so that the check is not vacuous.
class ExponentSampler {
 public:
  explicit ExponentSampler(const Call& call)
      : call_(&call),
        a_(get_type_range(call.type)),
        b_(get_type_range(call.type_b)),
        scalar_(get_type_range(scale_type(call))) {
    const PrecisionModel arithmetic = get_precision_model(call, {});
    const std::int64_t sum_bits = 2 * kValueBits + 2 + bit_count(get_problem_size(call).depth);
    sum_ = is_integer(call.type) ? scalar_ : make_range(arithmetic.sum_smallest, arithmetic.sum_largest, sum_bits);
    result_ = get_type_range(call.type_c, sum_bits);
    if (arithmetic.input_digits < get_format(call.type).digits())
      a_ = b_ = make_range(arithmetic.input_smallest, arithmetic.input_largest, kValueBits);
    if (is_fp8(call.type)) scalar_ = {-16, 16};
    // An integer result is alpha times a sum of products of up to 14 bits.
    if (call.out == DataType::i8) result_ = scalar_ = {-14 - bit_count(call.k), 0};
    if (call.out == DataType::i32 && call.op != Op::lt)
      result_ = scalar_ = sum_ = {0, std::max(15 - bit_count(call.k), 0)};
  }

  Exponents sample(RandomSource& rng) const {
    constexpr int kMaxAttemptCount = 16;
    const double scale_probability = is_fp8(call_->type) ? 0.5 : 0;
    for (int attempt = 0; attempt < kMaxAttemptCount; ++attempt) {
      Exponents exponents{sample_exponent(rng, a_, 0.6), sample_exponent(rng, b_, 0.5),
                          sample_exponent(rng, scalar_, 0.3), sample_exponent(rng, scalar_, scale_probability),
                          sample_exponent(rng, scalar_, scale_probability)};
      if (has_aliased_inputs(*call_)) {
        exponents.b = exponents.a;
      } else {
        exponents.row = sample_exponent(rng, a_, 0.2);
        exponents.column = sample_exponent(rng, b_, 0.2);
        exponents.k = sample_exponent(rng, a_, 0.2);
      }
      if (is_in_range(exponents)) return exponents;
    }
    return {};
  }

  [[nodiscard]] const ExponentRange& get_scalar_range() const { return scalar_; }

 private:
  [[nodiscard]] bool is_in_range(const Exponents& exponents) const {
    const ExponentRange scaled_input =
        is_fp8(call_->type) || is_integer(call_->type) ? ExponentRange{-64, 64} : scalar_;
    for (int subset = 0; subset < 8; ++subset) {
      const std::int64_t k = (subset & 4) != 0 ? exponents.k : 0;
      const std::int64_t a = exponents.a + ((subset & 1) != 0 ? exponents.row : 0) + k;
      const std::int64_t b = exponents.b + ((subset & 2) != 0 ? exponents.column : 0) - k;
      const std::int64_t result = a + b + exponents.alpha + exponents.scale_a + exponents.scale_b;
      if (!a_.contains(a) || !b_.contains(b) || !sum_.contains(a + b) || !sum_.contains(result) ||
          !result_.contains(result) || !scaled_input.contains(a + exponents.alpha) ||
          !scaled_input.contains(b + exponents.alpha))
        return false;
    }
    return true;
  }

  const Call* call_;
  ExponentRange a_, b_, scalar_, sum_{}, result_{};
};

template <auto member>
void scale_scalar(CallBuilder& builder, std::int64_t exponent) {
  if (exponent != 0) builder.set<member>(std::ldexp(builder.call().*member, static_cast<int>(exponent)));
}

/// Gives beta * C the magnitude of the product, so that neither hides an error in the other.
void match_addends(CallBuilder& builder, const ExponentSampler& sampler, std::int64_t result) {
  const Call& call = builder.call();
  std::int64_t beta = adds_bias(call.epilogue) ? 0 : sample_exponent(builder.rng, sampler.get_scalar_range(), 0.3);
  std::int64_t scale_c = call.scale_c != 1 && !adds_bias(call.epilogue)
                             ? sample_exponent(builder.rng, sampler.get_scalar_range(), 0.5)
                             : 0;
  if (!get_type_range(call.type_c).contains(result - beta - scale_c)) beta = scale_c = 0;
  if (is_integer(call.type)) beta = call.out == DataType::i8 ? 0 : result;
  builder.set<&Call::exponent_c>(
      call.beta != 0 || call.beta_im != 0 || adds_bias(call.epilogue) ? result - beta - scale_c : 0);
  scale_scalar<&Call::beta>(builder, beta);
  scale_scalar<&Call::beta_im>(builder, beta);
  scale_scalar<&Call::beta2>(builder, beta);
  scale_scalar<&Call::scale_c>(builder, scale_c);
}

}  // namespace

void generate_data_range(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (builder.uses(GeneratorFeature::zeros))
    builder.set<&Call::zeros>(rng.sample_one_of({Zeros::rows, Zeros::columns}));
  if (builder.uses(GeneratorFeature::one_sign))
    builder.set<&Call::signs>(rng.sample_one_of({Signs::positive, Signs::negative}));
  if (builder.profile == Profile::invalid || !builder.uses(GeneratorFeature::wide_range)) return;

  const ExponentSampler sampler(call);
  const Exponents exponents = sampler.sample(rng);
  builder.set<&Call::exponent_a>(exponents.a);
  builder.set<&Call::exponent_b>(exponents.b);
  builder.set<&Call::row_exponent>(exponents.row);
  builder.set<&Call::column_exponent>(exponents.column);
  builder.set<&Call::k_exponent>(exponents.k);
  scale_scalar<&Call::alpha>(builder, exponents.alpha);
  scale_scalar<&Call::alpha_im>(builder, exponents.alpha);
  scale_scalar<&Call::alpha2>(builder, exponents.alpha);
  scale_scalar<&Call::scale_a>(builder, exponents.scale_a);
  scale_scalar<&Call::scale_b>(builder, exponents.scale_b);
  // These scales bring an FP8 output back into its narrow range.
  scale_scalar<&Call::scale_d>(builder, -exponents.get_result());
  scale_scalar<&Call::scale_aux>(builder, -exponents.get_result());
  match_addends(builder, sampler, exponents.get_result());
  builder.apply_constraints();
}

}  // namespace gemmfuzz
