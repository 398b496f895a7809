#include "triage/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/contract.h"
#include "model/layout.h"

namespace gemmfuzz {
namespace {

using Conclusion = Diagnosis::Conclusion;

constexpr std::string_view kEnableLoggingAdvice =
    "Run it again with CUBLAS_LOGINFO_DBG=1 CUBLAS_LOGDEST_DBG=stderr CUBLASLT_LOG_LEVEL=2 CUDA_LAUNCH_BLOCKING=1, and "
    "pass all of its output to `gemmfuzz triage`.";

std::string format_excerpt(const LogExcerpt& excerpt) { return fmt::format("line {}: {}", excerpt.line, excerpt.text); }

/// Describes the rule that `call` violates, with the values for a leading dimension or a size. Returns an empty string
/// if it violates none.
std::string describe_rule_violation(const Call& call) {
  const ContractResult expectation = evaluate_contract(call, {});
  const auto describe_invalid_ld = [&](std::string_view ld, OperandRole role, std::string_view size_name,
                                       std::string_view transposed_size_name, bool is_transposed) {
    const std::int64_t rows = stored_shape(call, role).length;
    return fmt::format("{}={}, must be at least {}", ld, leading_dimension(call, role),
                       rows < 1 ? "1" : fmt::format("{}={}", is_transposed ? transposed_size_name : size_name, rows));
  };
  const auto is_ld_too_small = [&](OperandRole role) {
    return leading_dimension(call, role) < std::max<std::int64_t>(stored_shape(call, role).length, 1);
  };
  if (expectation.rule == ArgumentRule::size)
    return fmt::format("m={} n={}{}: {}", call.m, call.n, is_gemv(call.op) ? "" : fmt::format(" k={}", call.k),
                       expectation.reason);
  if (is_ld_too_small(OperandRole::a))
    return describe_invalid_ld(
        "lda", OperandRole::a, "m", "k",
        !is_gemv(call.op) && (call.transa != Transpose::n) != (call.order_a == MemoryOrder::row));
  if (is_gemv(call.op))
    return expectation.expected_outcome == ExpectedOutcome::must_refuse ? std::string(expectation.reason) : "";
  if (is_ld_too_small(OperandRole::b))
    return describe_invalid_ld("ldb", OperandRole::b, "k", "n",
                               (call.transb != Transpose::n) != (call.order_b == MemoryOrder::row));
  if (call.in_place && is_ld_too_small(OperandRole::c))
    return describe_invalid_ld("ldc", OperandRole::c, "m", "n", call.order_c == MemoryOrder::row);
  return expectation.expected_outcome == ExpectedOutcome::must_refuse ? std::string(expectation.reason) : "";
}

bool diagnose_from_contract(Diagnosis& diagnosis, const ParsedLog& parsed_log) {
  const std::vector<CandidateCall>& calls = diagnosis.calls;
  const auto is_invalid = [](const CandidateCall& candidate) {
    return !describe_rule_violation(candidate.call).empty();
  };
  const auto invalid = std::ranges::find_if(calls, is_invalid);
  // All candidates for one failed call must be invalid. Among logged calls, one invalid call is enough.
  if (invalid != calls.end() && (parsed_log.failed.empty() || std::ranges::all_of(calls, is_invalid))) {
    if (parsed_log.failed.empty()) diagnosis.evidence.push_back(format_excerpt(invalid->source));
    diagnosis.conclude(Conclusion::caller, describe_rule_violation(invalid->call),
                       "Correct that argument. cuBLAS is column-major, which is the usual cause.");
    return true;
  }
  const auto evaluate_on_sm90 = [](const CandidateCall& candidate) {
    return evaluate_contract(candidate.call, {.compute_capability = 90});
  };
  const auto has_optional_support = [&](const CandidateCall& candidate) {
    return evaluate_on_sm90(candidate).expected_outcome == ExpectedOutcome::may_refuse &&
           (is_integer(candidate.call.type) || is_fp8(candidate.call.type));
  };
  if (calls.empty() || parsed_log.status != Status::not_supported || !std::ranges::all_of(calls, has_optional_support))
    return false;
  diagnosis.conclude(
      Conclusion::unsupported, fmt::format("cuBLAS may refuse this call: {}", evaluate_on_sm90(calls.front()).reason),
      "Store the operands for transa=T and transb=N, with sizes and leading dimensions padded to multiples of 16.");
  return true;
}

void find_similar_issues(Diagnosis& diagnosis, const std::vector<KnownIssue>& known_issues) {
  for (const KnownIssue& issue : known_issues) {
    const auto matches_issue = [&](const CandidateCall& candidate) {
      return std::ranges::any_of(issue.filters, [&](const Filter& filter) { return filter.matches(candidate.call); });
    };
    // A wrong value raises no error, so an issue with only such kinds cannot explain an error in a log.
    const bool is_silent = std::ranges::all_of(issue.kinds, is_wrong_value);
    if (issue.target != "cblas" && !is_silent && std::ranges::any_of(diagnosis.calls, matches_issue))
      diagnosis.similar_issues.push_back(issue.id + ": " + issue.title);
  }
}

}  // namespace

void Diagnosis::conclude(Conclusion new_conclusion, std::string reason, std::string_view advice) {
  conclusion = new_conclusion;
  summary = std::move(reason);
  next_step = advice;
}

std::string_view to_string(Conclusion conclusion) {
  constexpr std::array<std::string_view, 8> kConclusions = {"caller",  "unsupported",    "environment", "known_bug",
                                                            "new_bug", "not_reproduced", "not_run",     "need_more"};
  return kConclusions[static_cast<std::size_t>(conclusion)];
}

Diagnosis diagnose(const ParsedLog& parsed_log, const std::vector<KnownIssue>& known_issues) {
  Diagnosis diagnosis;
  diagnosis.calls = parsed_log.select_calls();
  for (const LogDiagnostic& diagnostic : parsed_log.diagnostics) {
    if (!std::ranges::contains(diagnosis.evidence, format_excerpt(diagnostic.source)))
      diagnosis.evidence.push_back(format_excerpt(diagnostic.source));
  }
  if (!parsed_log.failed.empty() &&
      parsed_log.find_diagnostic(LogDiagnostic::Category::failure)->source.line != parsed_log.failed[0].source.line)
    diagnosis.evidence.push_back(format_excerpt(parsed_log.failed[0].source));
  if (parsed_log.has_more_calls && parsed_log.diagnostics.empty())
    diagnosis.not_tested.push_back(fmt::format("calls after the first {} distinct ones", parsed_log.logged.size()));

  const auto conclude_from_diagnostic = [&](LogDiagnostic::Category category, Conclusion conclusion) {
    const LogDiagnostic* const diagnostic = parsed_log.find_diagnostic(category);
    if (diagnostic != nullptr) diagnosis.conclude(conclusion, diagnostic->description, diagnostic->advice);
    return diagnostic != nullptr;
  };
  if (conclude_from_diagnostic(LogDiagnostic::Category::environment, Conclusion::environment) ||
      diagnose_from_contract(diagnosis, parsed_log) ||
      conclude_from_diagnostic(LogDiagnostic::Category::caller, Conclusion::caller) ||
      conclude_from_diagnostic(LogDiagnostic::Category::unsupported, Conclusion::unsupported)) {
    diagnosis.not_tested.emplace_back("nothing was run, since the log is conclusive");
    return diagnosis;
  }
  if (diagnosis.calls.empty()) {
    const LogDiagnostic* const failure = parsed_log.find_diagnostic(LogDiagnostic::Category::failure);
    const std::string failure_description = failure != nullptr ? failure->description : "";
    diagnosis.conclude(Conclusion::need_more,
                       failure_description.empty()
                           ? "the log shows no matmul call and no error that gemmfuzz knows"
                           : failure_description + "; the log gives no sizes, and that alone does not tell the cause",
                       failure != nullptr && !failure->advice.empty()
                           ? failure->advice + " " + std::string(kEnableLoggingAdvice)
                           : std::string(kEnableLoggingAdvice));
    diagnosis.not_tested.emplace_back("everything: there is no call to run");
    return diagnosis;
  }
  find_similar_issues(diagnosis, known_issues);
  diagnosis.conclude(Conclusion::not_run,
                     parsed_log.diagnostics.empty()
                         ? "the log shows no error, and its calls break no rule"
                         : "the call breaks no documented rule, and the log does not show the cause",
                     "Run `gemmfuzz triage` on this log on the machine that wrote it.");
  return diagnosis;
}

}  // namespace gemmfuzz
