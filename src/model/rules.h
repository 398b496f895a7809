#pragma once

#include <optional>

#include "model/contract.h"

// The three rule sets that `evaluate_contract` applies, each in its own file.

namespace gemmfuzz {

/// Returns the documented argument rule that `call` violates, if any. The outcome is `undefined` if no status is
/// documented for the violation.
std::optional<ContractResult> find_rule_violation(const Call& call);

/// Returns why a call without a rule violation is undefined, or an empty string if it is defined.
std::string_view find_undefined(const Call& call, const TargetInfo& target_info);

/// Returns why the library may reject a well-defined call, or an empty string if it must support the call.
std::string_view find_optional_support_reason(const Call& call, const TargetInfo& target_info);
/// Returns whether the span of x or y overflows an int. The BLAS defines that span, and each index, as an int.
bool overflows_blas_vector(const Call& call);
/// Returns why `call` cannot be issued to a CBLAS, or an empty string if it can.
std::string_view find_cblas_incompatibility(const Call& call);
/// Returns whether int8 inputs are not aligned to 4 bytes, or FP8 operands to 16 bytes.
bool misses_alignment_requirement(const Call& call);

}  // namespace gemmfuzz
