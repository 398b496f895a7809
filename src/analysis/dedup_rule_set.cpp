#include "analysis/dedup_rule_set.h"

#include <algorithm>

#include "findings/filter_generalization.h"
#include "findings/kernel_name.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

/// An invalid or empty call that does not return early may give any status or corrupt memory, nondeterministically. On
/// a GPU, where a kernel runs with any arguments, a missed argument check also leads to memory faults.
std::vector<VerdictKind> get_related_kinds(VerdictKind kind, bool is_gpu) {
  if (is_gpu)
    return {VerdictKind::bad_status, VerdictKind::accepted_invalid, VerdictKind::stray_write, VerdictKind::device_fault,
            VerdictKind::crash};
  if (kind == VerdictKind::bad_status || kind == VerdictKind::accepted_invalid)
    return {VerdictKind::bad_status, VerdictKind::accepted_invalid};
  return {VerdictKind::stray_write, VerdictKind::device_fault, VerdictKind::crash};
}

/// A fault whose filter has only the operation condition must not suppress the entire operation.
void add_size_conditions_if_unconstrained(Filter& filter, const Call& call) {
  if (filter.conditions.size() > 1) return;
  for (const Key& key : keys()) {
    if (key.category == KeyCategory::size && key.applies(call))
      filter.conditions.push_back({&key, ComparisonOperator::equal, {key.get(call)}});
  }
}

}  // namespace

void DedupRuleSet::set_needs_guard_page(std::size_t finding_index, bool needs_guard_page) {
  const bool value = needs_guard_page_.try_emplace(finding_index, true).first->second &= needs_guard_page;
  for (DedupRule& rule : dedup_rules_) {
    if (rule.finding == finding_index) rule.needs_guard_page = value;
  }
}

void DedupRuleSet::add(DedupRule rule) {
  rule.needs_guard_page = has_tested_guard_page(rule.finding) && needs_guard_page_[rule.finding];
  if (!std::ranges::contains(dedup_rules_, rule)) dedup_rules_.push_back(std::move(rule));
}

void DedupRuleSet::add_rules(std::size_t finding_index, const KnownIssue& issue) {
  for (const Filter& filter : issue.filters) {
    for (const VerdictKind kind : issue.kinds)
      add({finding_index, get_failure_signature({kind}), true, filter, {}, issue.requires_suppression(), issue.signs});
  }
}

void DedupRuleSet::add_rules(std::size_t finding_index, const CorpusEntry& entry) {
  if (!entry.region) return;
  const VerdictKind kind = entry.verdict.kind;
  DedupRule rule{finding_index,  get_failure_signature(entry.verdict),  false, *entry.region, {},
                 is_fatal(kind), {.access = entry.verdict.cause.access}};
  // A rule for one explicit algorithm configuration must not match all those that the library selects.
  for (const Key& key : keys()) {
    if (key.category == KeyCategory::algorithm && entry.failing_call().algo_id != kNoAlgoId) {
      rule.filter.conditions.push_back({&key, ComparisonOperator::equal, {key.get(entry.failing_call())}});
    }
  }
  add(rule);
  if (!is_invalid_or_empty(entry.failing_call())) return;
  const bool is_gpu = entry.target_info.is_gpu();
  for (const VerdictKind other : get_related_kinds(kind, is_gpu))
    add({finding_index, get_failure_signature({other}), true, *entry.region, {}, is_gpu});
}

void DedupRuleSet::add_generalized_rule(std::size_t finding_index, const CorpusEntry& shrunk, const Filter& region,
                                        const Failure& failure) {
  const Verdict& verdict = failure.verdict;
  const Call& call = failure.calls[verdict.call];
  const bool is_gpu = shrunk.target_info.is_gpu();
  const bool can_generalize = is_gpu && !is_invalid_or_empty(shrunk.failing_call());
  DedupRule rule{finding_index,          get_failure_signature(verdict),  false, region, {},
                 is_fatal(verdict.kind), {.access = verdict.cause.access}};
  if (rule.is_suppressed) {
    if (can_generalize && !get_required_options(shrunk.failing_call()).empty())
      rule.filter = generalize_filter(shrunk.failing_call(), region);
  } else if (can_generalize && !verdict.kernels.empty()) {
    rule.filter = generalize_filter(shrunk.failing_call(), region);
    rule.kernel_family = get_first_kernel_family(verdict);
  } else {
    return;  // Only a kernel match or the cost of a fault justifies a rule outside `region`.
  }
  rule.filter = widen_filter(
      rule.filter, set_explicit_algorithm(call, shrunk.failing_call().algo_id != kNoAlgoId ? verdict.algorithm : ""));
  if (shrunk.failing_call().algo_id != kNoAlgoId && call.tweak != 0) {
    rule.filter.conditions.push_back({&get_key<&Call::tweak>(), ComparisonOperator::unequal, {0}});
  }
  if (rule.is_suppressed) add_size_conditions_if_unconstrained(rule.filter, call);
  add(rule);
}

std::optional<std::size_t> DedupRuleSet::match_failure(const Failure& failure) {
  const DedupRule* const found = find_dedup_rule(dedup_rules_, failure.calls, failure.verdict);
  if (found == nullptr) return std::nullopt;
  DedupRule rule = *found;
  rule.is_suppressed |= is_fatal(failure.verdict.kind);
  if (is_fatal(failure.verdict.kind) && has_full_margins(failure.calls[failure.verdict.call]))
    set_needs_guard_page(rule.finding, false);
  add(rule);
  return rule.finding;
}

}  // namespace gemmfuzz
