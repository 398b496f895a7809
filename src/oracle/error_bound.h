#pragma once

#include "oracle/interval.h"
#include "oracle/reference.h"

namespace gemmfuzz {

/// A reference value and the maximum error of permitted arithmetic before the final rounding.
struct BoundedValue {
  ComplexLongDouble value;
  double error = 0;                      ///< Infinite when the contract allows any result.
  double non_finite = 0;                 ///< Infinity or NaN, when that is the true value.
  bool is_sensitive_to_product = false;  ///< Losing the product, or C where there is none, would exceed the error.

  [[nodiscard]] bool is_open() const { return !std::isfinite(error); }
};

/// The scalars and addends that apply to the product of one output class.
struct EpilogueInputs {
  ComplexDouble alpha = 1, beta = 0, c = 0;
  double bias = 0;
};

/// Computes values with error bounds from dot products, under one call's precision model.
class ErrorBoundModel {
 public:
  /// `assumes_small_partial_sums` assumes that no partial sum exceeds the result, which balanced data makes
  /// likely but does not prove.
  ErrorBoundModel(const Call& call, const PrecisionModel& precision, bool assumes_small_partial_sums);

  /// alpha * sum + beta * c + bias.
  [[nodiscard]] BoundedValue estimate(const DotProduct& sum, const EpilogueInputs& addends) const;

 private:
  /// Returns what flushing subnormal addends, or subnormal products of alpha and one input, can change in the result.
  [[nodiscard]] double bound_flush_loss(const DotProduct& sum, const EpilogueInputs& addends, ComplexDouble c) const;
  template <typename Value>
  [[nodiscard]] BoundedValue estimate_as(const DotProduct& sum, const EpilogueInputs& addends) const;

  PrecisionModel precision_;
  bool is_complex_;
  bool assumes_small_partial_sums_;
  double exact_span_;                  ///< Sums within this many quanta are exact.
  double scalar_error_;                ///< Relative error of all the operations after the sum.
  double c_smallest_, bias_smallest_;  ///< Smaller values of C and of the bias are subnormal.
  NumberFormat scale_format_;
  double staged_span_ = 0, staged_largest_ = 0,
         staged_smallest_ = 0;  ///< Limits of a narrow intermediate type of the product; 0 if there is none.
};

/// Returns the values that an output in `format` may hold, given that its last step rounds to nearest.
Interval compute_expected_interval(const BoundedValue& estimate, int component, NumberFormat format);

Interval make_unbounded_interval();

}  // namespace gemmfuzz
