#pragma once

#include "model/call.h"
#include "model/target_info.h"

namespace gemmfuzz {

/// The least accurate arithmetic that a call's modes permit. docs/oracle.md derives each figure.
struct PrecisionModel {
  int input_digits = 53;      ///< Significant bits that an input keeps.
  double input_error = 0;     ///< Relative error from converting an input.
  double input_largest = 0;   ///< Beyond this an input may overflow on conversion.
  double input_smallest = 0;  ///< Below this an input may be flushed to zero.

  int sum_digits = 0;       ///< Significant bits that every partial sum keeps.
  double term_error = 0;    ///< Error per nonzero term, relative to the sum of magnitudes.
  double sum_largest = 0;   ///< Beyond this a partial sum may overflow.
  double sum_smallest = 0;  ///< Below this a partial sum may be flushed to zero.

  bool is_gauss = false;         ///< Complex products may take three multiplications.
  bool is_emulated = false;      ///< Inputs may be split into slices, so infinities need not keep their sign.
  bool propagates_nan = true;    ///< False if the environment lets emulation ignore NaN.
  double fixed_point_error = 0;  ///< Error per nonzero term, relative to the largest inputs of its row and column.
  int row_digits = 2048;         ///< Inputs are exact only within this many bits of the largest in their row or column.
};

PrecisionModel get_precision_model(const Call& call, const TargetInfo& target_info);

}  // namespace gemmfuzz
