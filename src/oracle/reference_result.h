#pragma once

#include "model/target_info.h"
#include "oracle/error_bound.h"

namespace gemmfuzz {

/// Every output of a call, by class. An output that the call lacks has one default cell.
struct ReferenceResult {
  Tensor3<BoundedValue> result;
  Tensor3<BoundedValue> aux;  ///< The activation's input; a ReLU mask holds its sign.
  Tensor3<BoundedValue> bias_gradient;
  BoundedValue amax, amax_aux;
  bool is_vacuous = true;
};

ReferenceResult compute_reference(const ReducedProblem& reduced, const Call& call, const TargetInfo& target_info,
                                  bool assumes_small_partial_sums);

}  // namespace gemmfuzz
