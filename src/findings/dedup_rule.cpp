#include "findings/dedup_rule.h"

#include <algorithm>

#include "findings/kernel_name.h"
#include "model/edit.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {

bool DedupRule::matches_failure(const Call& call, const Verdict& verdict) const {
  const FailureSignature observed = get_failure_signature(verdict);
  if (matches_kind_only ? observed.kind != signature.kind : observed != signature) return false;
  return (kernel_family.empty() || kernel_family == get_first_kernel_family(verdict)) && signs.matches(verdict) &&
         filter.matches(call, verdict.algorithm);
}

const DedupRule* find_dedup_rule(const std::vector<DedupRule>& dedup_rules, const TestCase& calls,
                                 const Verdict& verdict) {
  const auto found = std::ranges::find_if(
      dedup_rules, [&](const DedupRule& rule) { return rule.matches_failure(calls[verdict.call], verdict); });
  return found != dedup_rules.end() ? &*found : nullptr;
}

std::vector<DedupRule> get_suppressions(const std::vector<DedupRule>& dedup_rules) {
  std::vector<DedupRule> suppressed;
  for (const DedupRule& rule : dedup_rules) {
    const auto is_equivalent = [&](const DedupRule& other) {
      return other.filter == rule.filter && other.needs_guard_page == rule.needs_guard_page;
    };
    if (rule.is_suppressed && std::ranges::none_of(suppressed, is_equivalent)) suppressed.push_back(rule);
  }
  return suppressed;
}

const DedupRule* find_suppression(const std::vector<DedupRule>& dedup_rules, const Call& call,
                                  std::string_view algorithm) {
  const auto found = std::ranges::find_if(dedup_rules, [&](const DedupRule& rule) {
    return rule.is_suppressed && rule.filter.matches(call, algorithm) &&
           !(rule.needs_guard_page && has_full_margins(call));
  });
  return found != dedup_rules.end() ? &*found : nullptr;
}

std::optional<Call> find_unsuppressed_placement(const std::vector<DedupRule>& dedup_rules, const Call& call) {
  Call unguarded = call;
  unguarded.guard = GuardPageSide::none;
  if (!is_suppressed(dedup_rules, unguarded)) return unguarded;
  const Call aligned = reset(unguarded, get_keys_in_categories({KeyCategory::alignment}));
  return is_suppressed(dedup_rules, aligned) ? std::nullopt : std::optional(aligned);
}

}  // namespace gemmfuzz
