#pragma once

#include <complex>

#include "model/precision_model.h"
#include "oracle/data_parameters.h"
#include "oracle/reduced_problem.h"

namespace gemmfuzz {

using ComplexLongDouble = std::complex<long double>;

/// The true value of a weighted sum of terms, with what an error bound needs to know about them.
struct DotProduct {
  ComplexLongDouble value;
  double magnitude = 0;       ///< The sum of the terms' magnitudes.
  double terms = 0;           ///< The number of nonzero terms.
  double quantum = 0;         ///< Every term is a multiple of this.
  double input_loss = 0;      ///< The maximum error from converting or flushing inputs.
  double non_finite = 0;      ///< The IEEE sum of the terms that are infinite or NaN; 0 if there are none.
  double largest_factor = 0;  ///< The largest magnitude in the row of A or the column of B; 0 for any other sum.
  double factor_quantum = 0;  ///< Every value in that row and column is a multiple of this.
  bool is_open = false;       ///< The contract allows any result.
};

/// Returns op(A) times op(B) with their scales, in long double, for each row, column and batch class.
Tensor3<DotProduct> multiply(const ReducedProblem& reduced, const Call& call, const PrecisionModel& precision);

/// Adds `count` copies of a real term.
void add_term(DotProduct& sum, double term, std::int64_t count);

inline double get_magnitude(const ComplexDouble& number) { return std::abs(number.real()) + std::abs(number.imag()); }
inline bool is_finite(const ComplexDouble& number) {
  return std::isfinite(number.real()) && std::isfinite(number.imag());
}
inline double get_quantum(const ComplexDouble& number) {
  return std::min(get_quantum(number.real()), get_quantum(number.imag()));
}

}  // namespace gemmfuzz
