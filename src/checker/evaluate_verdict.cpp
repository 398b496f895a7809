#include "checker/evaluate_verdict.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

bool is_checked_output(const CallExecution& execution, std::size_t index, std::size_t region) {
  return region == execution.first_regions[index] && !execution.problem.operands[index].allowed.empty();
}

/// Calls `visit(operand index, region index)` until it returns true.
template <typename Visit>
bool any_region(const CallExecution& execution, Visit visit) {
  for (std::size_t index = 0; index < execution.problem.operands.size(); ++index) {
    for (std::size_t region = execution.first_regions[index]; region < execution.first_regions[index + 1]; ++region) {
      if (visit(index, region)) return true;
    }
  }
  return false;
}

void evaluate_memory(Verdict& verdict, const CallExecution& execution, const VerificationContext& verification) {
  const bool has_stray_write = any_region(execution, [&](std::size_t index, std::size_t region) {
    if (is_checked_output(execution, index, region) || verification.verification_results[region].wrong == 0)
      return false;
    describe_stray_write(verdict, execution, index, region, verification);
    return true;
  });
  if (has_stray_write) return;
  verdict.is_vacuous = execution.problem.is_vacuous;
  any_region(execution, [&](std::size_t index, std::size_t region) {
    verdict.max_error_ratio =
        std::max<double>(verdict.max_error_ratio, verification.verification_results[region].max_error_ratio);
    if (verification.verification_results[region].wrong == 0) return false;
    describe_wrong_values(verdict, execution, index, verification);
    return true;
  });
}

void evaluate_error_status(Verdict& verdict, const CallExecution& execution, const VerificationContext& verification) {
  const ContractResult& contract = execution.contract;
  const Status status = execution.result.status;
  const bool may_reject =
      contract.expected_outcome == ExpectedOutcome::must_refuse || contract.misses_requirement ||
      (contract.expected_outcome == ExpectedOutcome::may_refuse && !execution.result.is_heuristic_algorithm);
  if (status == Status::alloc_failed) {
    verdict.kind = may_reject ? VerdictKind::unsupported : VerdictKind::skipped;
    verdict.detail = "the library ran out of memory";
  } else if (!may_reject || !contract.lists(status)) {
    verdict.kind = VerdictKind::bad_status;
    verdict.actual = to_string(status);
    verdict.expected = contract.expected_outcome == ExpectedOutcome::must_refuse ? "INVALID_VALUE"
                       : may_reject                                              ? "SUCCESS or NOT_SUPPORTED"
                                                                                 : "SUCCESS";
    verdict.detail = fmt::format("{} gave {}",
                                 contract.expected_outcome == ExpectedOutcome::must_refuse ? "an invalid call"
                                 : execution.result.is_heuristic_algorithm ? "the heuristic's own algorithm"
                                                                           : "a valid call",
                                 verdict.actual);
  } else {
    verdict.kind =
        contract.expected_outcome == ExpectedOutcome::must_refuse ? VerdictKind::pass : VerdictKind::unsupported;
    verdict.detail = fmt::format("{}: {}", to_string(status), contract.reason);
    any_region(execution, [&](std::size_t index, std::size_t region) {
      if (verification.verification_results[region].changed == 0) return false;
      verdict.kind = VerdictKind::stray_write;
      verdict.operand = to_string(execution.problem.operands[index].role, execution.call);
      verdict.expected = "unchanged";
      verdict.actual = fmt::format("{} values changed", verification.verification_results[region].changed);
      verdict.detail = fmt::format("the call was refused with {}, yet {} changed", to_string(status), verdict.operand);
      return true;
    });
  }
}

}  // namespace

Verdict evaluate_verdict(const CallExecution& execution, const VerificationContext& verification) {
  Verdict verdict;
  verdict.status = execution.result.status;
  verdict.kernels = execution.result.kernels;
  verdict.algorithm = execution.result.algorithm;
  if (execution.result.was_suppressed) {
    verdict.kind = VerdictKind::skipped;
    verdict.detail = kSuppressed;
  } else if (!execution.result.unsupported_reason.empty()) {
    verdict.status = Status::success;  // The library returned no status.
    verdict.kind = VerdictKind::unsupported;
    verdict.detail = execution.result.unsupported_reason;
    verdict.is_inexpressible = execution.result.is_inexpressible;
  } else if (execution.result.status != Status::success) {
    evaluate_error_status(verdict, execution, verification);
  } else if (execution.contract.expected_outcome == ExpectedOutcome::must_refuse) {
    verdict.kind = VerdictKind::accepted_invalid;
    verdict.expected = execution.contract.only_invalid_value ? "INVALID_VALUE" : "INVALID_VALUE or NOT_SUPPORTED";
    verdict.actual = to_string(Status::success);
    verdict.detail = fmt::format("the call was accepted, though {}", execution.contract.reason);
  } else {
    evaluate_memory(verdict, execution, verification);
  }
  return verdict;
}

std::uint64_t compute_digest(const CallExecution& execution, const VerificationContext& verification) {
  std::uint64_t digest = 0;
  for (std::size_t index = 0; index < execution.problem.operands.size(); ++index) {
    digest = scrambled(digest + verification.verification_results[execution.first_regions[index]].digest);
  }
  return digest;
}

bool exceeds_proven_bound(const CallExecution& execution, const CallExpectation& proven,
                          const VerificationContext& verification) {
  return any_region(execution, [&](std::size_t index, std::size_t region) {
    if (!is_checked_output(execution, index, region) || verification.verification_results[region].wrong == 0)
      return false;
    const BufferRegion& wrong = verification.table->regions[region];
    const Sample sample = read_mismatch_sample(verification, region);
    return !is_allowed(proven.operands[index].allowed[static_cast<std::size_t>(sample.entry)], wrong.format,
                       wrong.is_mask, sample.bits);
  });
}

}  // namespace gemmfuzz
