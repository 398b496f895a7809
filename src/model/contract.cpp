#include "model/contract.h"

#include "model/case_line.h"
#include "model/keys.h"
#include "model/layout.h"
#include "model/rules.h"
#include "support/errors.h"

namespace gemmfuzz {

ContractResult evaluate_contract(const Call& call, const TargetInfo& target_info) {
  if (const auto violation = find_rule_violation(call)) {
    // Apart from the violation, the call must be well defined.
    const std::string_view reason = violation->expected_outcome == ExpectedOutcome::undefined
                                        ? violation->reason
                                        : find_undefined(repaired(call), target_info);
    return reason.empty() ? *violation : ContractResult{ExpectedOutcome::undefined, reason};
  }
  if (const std::string_view reason = find_undefined(call, target_info); !reason.empty())
    return {ExpectedOutcome::undefined, reason};
  if (const std::string_view reason = find_optional_support_reason(call, target_info); !reason.empty()) {
    return {ExpectedOutcome::may_refuse, reason, ArgumentRule::none, false,
            misses_alignment_requirement(call) || call.c_pointer == CPointer::null};
  }
  return {};
}

ArgumentRule get_violated_rule(const Call& call) { return find_rule_violation(call).value_or(ContractResult()).rule; }

bool is_empty(const Call& call) {
  const bool has_output =
      get_problem_size(call).has_output() || (call.groups > 1 && get_problem_size(get_group(call, 1)).has_output());
  return !has_output && get_violated_rule(call) == ArgumentRule::none;
}

void require_defined(const TestCase& calls) {
  for (const Call& call : calls) {
    const ContractResult contract = evaluate_contract(call, {});
    if (contract.expected_outcome == ExpectedOutcome::undefined)
      throw InputError(print(call) + ": " + std::string(contract.reason));
  }
}

Call repaired(const Call& call) {
  Call valid = call;
  for (Transpose* op : {&valid.transa, &valid.transb, &valid.transa2, &valid.transb2}) {
    if (*op < Transpose::n || *op > Transpose::c) *op = Transpose::n;
  }
  for (std::int64_t* increment : {&valid.incx, &valid.incy}) {
    if (*increment == 0) *increment = 1;
  }
  valid.null = NullArgument::none;
  for (const Key& key : keys()) {
    const Value value = key.get(valid);
    if (key.category == KeyCategory::size && value < 0) key.set(valid, 1);
    if (key.category == KeyCategory::stride) key.set(valid, std::max(value, key.get_default(valid)));
  }
  return valid;
}

}  // namespace gemmfuzz
