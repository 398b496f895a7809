#include "bench/benchmark_runner.h"

#include <fmt/format.h>

#include "findings/untraced_issues.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "model/edit.h"
#include "oracle/reduced_problem.h"

namespace gemmfuzz {

std::optional<SkipReason> BenchmarkRunner::find_skip_reason(const TestCase& calls) {
  const auto [entry, is_first] = checked_.try_emplace(print(calls));
  auto& [verdict, skip_reason] = entry->second;
  if (!is_first) return skip_reason;
  if (std::ranges::any_of(calls, is_invalid_or_empty))
    return skip_reason = SkipReason{"the call is invalid or empty, so there is nothing to time"};
  TestCase random_data_calls = calls;
  for (Call& call : random_data_calls) call.data = DataPattern::random;
  for (const TestCase& variant : {calls, random_data_calls}) {
    verdict = executor_.check(variant);
    if (verdict.kind == VerdictKind::pass) continue;
    known_issues_ = adapt_to_kernel_tracing(std::move(known_issues_), target_info());
    const KnownIssue* const issue = find_known_issue(known_issues_, target_info(), variant, verdict);
    return skip_reason = SkipReason{fmt::format("{}: {}{}", to_string(verdict.kind), verdict.detail,
                                                issue != nullptr ? "; known as " + issue->id : ""),
                                    is_failure(verdict.kind) && issue == nullptr};
  }
  // A sequence passes even if some of its calls are unsupported.
  for (const Call& call : calls.size() > 1 ? calls : TestCase()) {
    if (executor_.check({call}).kind != VerdictKind::pass)
      return skip_reason = SkipReason{"unsupported: " + print(call)};
  }
  return skip_reason;
}

const Verdict& BenchmarkRunner::get_verdict(const TestCase& calls) const { return checked_.at(print(calls)).first; }

TimingResult BenchmarkRunner::time(const TestCase& calls, std::int64_t run_count) {
  if (const std::optional<SkipReason> skip_reason = find_skip_reason(calls))
    return {.error_message = skip_reason->text};
  return executor_.time(calls, run_count);
}

double BenchmarkRunner::seconds(const TestCase& calls) {
  const TimingResult timing = time(calls);
  return timing.samples.empty() ? 0 : compute_median(timing.samples);
}

double BenchmarkRunner::bandwidth() { return bandwidth_ > 0 ? bandwidth_ : bandwidth_ = executor_.bandwidth(); }

double BenchmarkRunner::get_peak_rate(const Call& call) {
  const TargetInfo& target = target_info();
  const std::int64_t dimension = !target.is_gpu()           ? (target.is_blas_only ? 768 : 48)
                                 : get_size(call.type) <= 2 ? 8192
                                                            : 4096;
  Call large =
      with_signature(edited({}, get_key<&Call::op>(), static_cast<Value>(call.op == Op::lt ? Op::lt : Op::gemm)),
                     get_type_combination(call));
  large = edited(
      large, std::array{KeyAssignment{&get_key<&Call::transa>(), static_cast<Value>(Transpose::t)},
                        KeyAssignment{&get_key<&Call::m>(), dimension}, KeyAssignment{&get_key<&Call::n>(), dimension},
                        KeyAssignment{&get_key<&Call::k>(), dimension},
                        KeyAssignment{&get_key<&Call::math>(), static_cast<Value>(call.math)}});
  const auto [entry, is_first] = peaks_.try_emplace(print(large));
  if (!is_first) return entry->second;
  const std::vector<double> samples = time({large}).samples;
  return entry->second = samples.empty() ? 0 : count_operations({large}) / std::ranges::min(samples);
}

double count_operations(const TestCase& calls) {
  double operations = 0;
  for (const Call& call : calls) operations += 2 * count_multiply_adds(call);
  return operations;
}

double count_bytes(const TestCase& calls) {
  double bytes = 0;
  for (const Call& call : calls) {
    for (std::int64_t index = 0; index < 6 * call.groups; ++index) {
      const Call part = get_group(call, index / 6);
      const auto role = static_cast<OperandRole>(index % 6);
      if (role == OperandRole::c ? !reads_c(part) : !has_operand(part, role)) continue;
      const OperandLayout layout = get_layout(part, role);
      auto operand_bytes = static_cast<double>(layout.is_empty() ? 0 : get_size(layout.type));
      for (const std::size_t axis : layout.nesting()) operand_bytes *= static_cast<double>(layout.sizes[axis]);
      bytes += operand_bytes;
    }
  }
  return bytes;
}

}  // namespace gemmfuzz
