#include "shrink/infer_conditions.h"

#include <optional>

namespace gemmfuzz {
namespace {

/// Returns the outcome for each remainder modulo `modulus`, or nullopt if the samples up to `limit` conflict.
std::optional<OutcomeByValue> group_by_remainder(const OutcomeByValue& samples, Value modulus, Value limit) {
  OutcomeByValue remainders;
  for (const auto& [value, fails] : samples) {
    if (value <= limit && remainders.emplace(value % modulus, fails).first->second != fails) return std::nullopt;
  }
  return remainders;
}

}  // namespace

std::vector<Condition> fit_values(const Key& key, const OutcomeByValue& samples, Value modulus) {
  std::vector<Value> failing;
  std::vector<Value> passing;
  for (const auto& [value, fails] : samples) (fails ? failing : passing).push_back(value);
  if (passing.empty()) return {};
  if (failing.size() <= passing.size()) return {{&key, ComparisonOperator::equal, failing, modulus}};
  return {{&key, ComparisonOperator::unequal, passing, modulus}};
}

std::vector<Condition> fit_numbers(const Key& key, const OutcomeByValue& samples) {
  constexpr Value kMaxModulus = 256;
  const Value last_failing =
      std::ranges::find_if(samples.rbegin(), samples.rend(), [](const auto& sample) { return sample.second; })->first;
  if (last_failing == samples.begin()->first && samples.size() > 1)
    return {{&key, ComparisonOperator::equal, {last_failing}}};
  for (Value modulus = 1; modulus <= kMaxModulus; modulus += modulus < 8 ? 1 : modulus) {
    for (const Value limit : {samples.rbegin()->first, last_failing}) {
      const std::optional<OutcomeByValue> remainders = group_by_remainder(samples, modulus, limit);
      if (!remainders) continue;
      std::vector<Condition> conditions = fit_values(key, *remainders, modulus);
      if (limit < samples.rbegin()->first) conditions.push_back({&key, ComparisonOperator::at_most, {limit}});
      return conditions;
    }
  }
  return {{&key,
           ComparisonOperator::at_most,
           {std::prev(std::ranges::find(samples, false, &OutcomeByValue::value_type::second))->first}}};
}

}  // namespace gemmfuzz
