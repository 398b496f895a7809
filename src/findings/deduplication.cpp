#include "findings/deduplication.h"

#include <fmt/format.h>

#include "findings/filter_generalization.h"
#include "findings/kernel_name.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "support/hash.h"

namespace gemmfuzz {
namespace {

bool matches_failure_filter(const CorpusEntry& entry, const CorpusEntry& other) {
  return other.region && other.calls.size() == entry.calls.size() &&
         other.region->matches(entry.failing_call(), entry.verdict.algorithm);
}

/// Returns the options that both calls need. The values must be equal for a choice, an algorithm id or a 0.
std::vector<const Key*> get_common_options(const Call& left, const Call& right) {
  std::vector<const Key*> common = get_required_options(left);
  const std::vector<const Key*> right_options = get_required_options(right);
  std::erase_if(common, [&](const Key* key) {
    if (!std::ranges::contains(right_options, key)) return true;
    const bool must_agree = key->category == KeyCategory::choice || key == &get_key<&Call::algo_id>() ||
                            key->get(left) == 0 || key->get(right) == 0;
    return must_agree && key->get(left) != key->get(right);
  });
  return common;
}

bool need_same_sizes(const Call& left, const Call& right) {
  return std::ranges::all_of(keys(), [&](const Key& key) {
    return key.category != KeyCategory::size || key.is_default(left) == key.is_default(right);
  });
}

bool use_same_kernel(const Verdict& left, const Verdict& right) {
  const auto get_stem = [](const Verdict& verdict) { return get_kernel_stem(get_first_kernel_family(verdict)); };
  if (!left.kernels.empty() && !right.kernels.empty() && get_stem(left) == get_stem(right)) return true;
  const auto get_algorithm_id = [](const Verdict& verdict) {
    return verdict.algorithm.substr(0, verdict.algorithm.find(' '));
  };
  return !left.algorithm.empty() && get_algorithm_id(left) == get_algorithm_id(right);
}

}  // namespace

std::string make_dedup_key(const TestCase& shrunk, const Verdict& verdict) {
  std::string dedup_key = describe(get_failure_signature(verdict));
  for (const Call& call : shrunk) {
    dedup_key += fmt::format("; {}", get_family(call.op));
    for (const Key& key : keys().subspan(1)) {
      if (key.is_default(call) || key.category == KeyCategory::probe || is_tuning(key)) continue;
      const Value value = key.get(call);
      const bool keeps_value = key.category == KeyCategory::kind || key.category == KeyCategory::choice ||
                               &key == &get_key<&Call::algo_id>() ||
                               (value == 0 && key.category != KeyCategory::alignment);
      dedup_key += keeps_value ? fmt::format(" {}={}", key.name, key.print(value)) : fmt::format(" {}", key.name);
    }
  }
  return dedup_key;
}

std::string make_entry_id(const TestCase& calls, const Verdict& verdict) {
  TestCase unseeded = calls;
  for (Call& call : unseeded) call.seed = 0;
  const std::string text = describe(get_failure_signature(verdict)) + print(unseeded);
  return fmt::format("{}-{}-{:08x}", get_family(calls[verdict.call].op), to_string(verdict.kind),
                     hash_text(text) >> 32);
}

bool have_matching_signature(const CorpusEntry& left, const CorpusEntry& right) {
  if (get_failure_signature(left.verdict) != get_failure_signature(right.verdict) ||
      !are_compatible(left.verdict.cause.access, right.verdict.cause.access))
    return false;
  if (left.id == right.id || matches_failure_filter(left, right) || matches_failure_filter(right, left)) return true;
  const auto shares_kernel = [&](const std::string& kernel) {
    return std::ranges::any_of(right.verdict.kernels,
                               [&](const std::string& other) { return kernel_family(other) == kernel_family(kernel); });
  };
  return std::ranges::any_of(left.verdict.kernels, shares_kernel) &&
         make_dedup_key(left.calls, left.verdict) == make_dedup_key(right.calls, right.verdict);
}

bool have_same_fatal_modulo_conditions(const CorpusEntry& left, const CorpusEntry& right) {
  if (!is_fatal(left.verdict.kind) || get_failure_signature(left.verdict) != get_failure_signature(right.verdict) ||
      !are_compatible(left.verdict.cause.access, right.verdict.cause.access) || !left.region || !right.region)
    return false;
  const auto select_distinctive_conditions = [](Filter region) {
    std::erase_if(region.conditions, [](const Condition& condition) {
      return condition.modulus == 0 && condition.key->category != KeyCategory::kind &&
             condition.key->category != KeyCategory::choice;
    });
    return region;
  };
  const Filter left_filter = select_distinctive_conditions(*left.region);
  return left_filter == select_distinctive_conditions(*right.region) &&
         std::ranges::any_of(left_filter.conditions, [](const Condition& condition) { return condition.modulus > 0; });
}

bool have_same_options_or_kernel(const CorpusEntry& left, const CorpusEntry& right) {
  const Call& left_call = left.failing_call();
  const Call& right_call = right.failing_call();
  if (get_failure_signature(left.verdict) != get_failure_signature(right.verdict) || is_invalid_or_empty(left_call) ||
      is_invalid_or_empty(right_call))
    return false;
  std::vector<const Key*> common = get_common_options(left_call, right_call);
  const auto [min_option_count, max_option_count] =
      std::minmax({get_required_options(left_call).size(), get_required_options(right_call).size()});
  if (max_option_count == 0)
    return use_same_kernel(left.verdict, right.verdict) && need_same_sizes(left_call, right_call);
  // Nearly any bug in reading C needs beta, so a common beta is weak evidence.
  const bool need_same_options = common.size() == max_option_count;
  const bool is_option_subset = common.size() == min_option_count;
  std::erase(common, &get_key<&Call::beta>());
  // The options that only one entry needs may merely select another kernel with the same bug.
  if (is_fatal(left.verdict.kind) && is_option_subset && !common.empty()) return true;
  return (need_same_options && !is_wrong_value(left.verdict.kind)) ||
         ((need_same_options || !common.empty()) && use_same_kernel(left.verdict, right.verdict));
}

}  // namespace gemmfuzz
