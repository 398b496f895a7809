#pragma once

#include <array>
#include <string_view>

#include "model/call.h"
#include "model/status.h"
#include "model/target_info.h"

namespace gemmfuzz {

enum class ExpectedOutcome : std::uint8_t {
  must_succeed,
  may_refuse,  ///< A correct result or a documented error status.
  must_refuse,
  undefined,  ///< Never issued.
};

/// The rule that an invalid call violates.
enum class ArgumentRule : std::uint8_t {
  none,
  size,
  batch,
  operation,
  lda,
  ldb,
  ldc,
  increment,
  null,
  types,
  math,
  algo,
  scalars,
  scale,
  ldaux
};
inline constexpr std::array<std::string_view, 15> kRuleNames = {"none", "size", "batch",     "operation", "lda",
                                                                "ldb",  "ldc",  "increment", "null",      "types",
                                                                "math", "algo", "scalars",   "scale",     "ldaux"};

struct ContractResult {
  ExpectedOutcome expected_outcome = ExpectedOutcome::must_succeed;
  std::string_view reason;  ///< The violated rule, or why the call is optional or undefined.
  ArgumentRule rule = ArgumentRule::none;
  bool only_invalid_value = false;
  /// The call violates a documented requirement that has no listed status, so even an algorithm returned by the
  /// heuristic may reject it.
  bool misses_requirement = false;

  /// Returns whether the cuBLAS documentation lists `status` for rejecting this call.
  [[nodiscard]] bool lists(Status status) const {
    return status == Status::invalid_value ||
           (!only_invalid_value && (status == Status::not_supported || status == Status::arch_mismatch));
  }
};

/// Returns the outcome that the cuBLAS documentation specifies for `call` on this GPU and library.
ContractResult evaluate_contract(const Call& call, const TargetInfo& target_info);

/// Returns the valid call nearest to `call`. Buffers are allocated for the valid call, so that a wrongly accepted
/// invalid call stays in bounds.
Call repaired(const Call& call);

inline Call get_valid_call(const Call& call, const ContractResult& contract) {
  return contract.expected_outcome == ExpectedOutcome::must_refuse ? repaired(call) : call;
}

ArgumentRule get_violated_rule(const Call& call);
/// Returns whether `call` is valid and has no output elements.
bool is_empty(const Call& call);
/// Returns whether `call` is invalid or empty, so that the library should return without launching a kernel.
inline bool is_invalid_or_empty(const Call& call) {
  return get_violated_rule(call) != ArgumentRule::none || is_empty(call);
}

/// Throws InputError with the reason if the behaviour of any of `calls` is undefined.
void require_defined(const TestCase& calls);

}  // namespace gemmfuzz
