#pragma once

#include <complex>

#include "model/call.h"
#include "model/layout.h"
#include "oracle/classes.h"
#include "oracle/tensor3.h"

namespace gemmfuzz {

using ComplexDouble = std::complex<double>;

/// The small dense problem whose rows, columns, k indices and batch elements a call repeats.
/// Every number is exactly what its operand stores.
struct ReducedProblem {
  ClassMap rows, columns, depth, batch;
  Tensor3<ComplexDouble> a;  ///< op(A): rows by k.
  Tensor3<ComplexDouble> b;  ///< op(B): k by columns.
  Tensor3<ComplexDouble> c, bias, aux, alpha, beta;
  Tensor3<ComplexDouble> scale_a, scale_b;  ///< Indexed by row, column or block of them, then by k block.
};

/// The result depends only on the arguments, and is the same on every machine.
ReducedProblem make_reduced_problem(const Call& call, bool one_class_per_index);

/// Returns whether the data is zero at most k indices, to keep the sums exact or the bound narrow.
bool is_sparsified(const Call& call);

/// Returns `number` rounded to `type`, as the library receives it.
ComplexDouble stored_as(DataType type, ComplexDouble number);

inline bool reads_c(const Call& call) { return call.beta != 0 || call.beta_im != 0; }

/// A second launch exposes state that only the capture set up. It is safe unless the call updates C in place.
inline int graph_launches(const Call& call) { return call.in_place && reads_c(call) ? 1 : 2; }

/// Returns the class maps of an operand's rows, columns and batch elements.
std::array<ClassMap, 3> get_class_maps(const ReducedProblem& reduced, const Call& call, OperandRole role);

}  // namespace gemmfuzz
