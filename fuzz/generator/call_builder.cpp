#include "fuzz/generator/call_builder.h"

namespace gemmfuzz {

void CallBuilder::set(const Key& key, Value value) {
  key.set(call_, value);
  explicit_keys_.set(key.index);
}

Value CallBuilder::find_nearby_allowed_value(const Key& key, Value value) {
  constexpr int kAttempts = 8;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const auto violated = std::ranges::find_if(filter_->conditions, [&](const Condition& condition) {
      return condition.key == &key && !condition.allows(value);
    });
    if (violated == filter_->conditions.end()) break;
    const Value condition_value = rng.sample_element(violated->values);
    const Value step = rng.sample_between(0, 1LL << rng.sample_between(0, 6));
    if (violated->modulus > 0) {
      value += violated->comparison == ComparisonOperator::equal
                   ? (condition_value - value % violated->modulus + violated->modulus) % violated->modulus
                   : 1 + step;
    } else if (violated->comparison == ComparisonOperator::equal) {
      value = condition_value;
    } else if (key.category == KeyCategory::scalar) {
      value = real_value(std::bit_cast<double>(condition_value) + rng.sample_one_of({-2.0, -1.0, 1.0, 2.0}));
    } else if (violated->comparison == ComparisonOperator::unequal) {
      value = key.category == KeyCategory::choice || key.category == KeyCategory::kind || key.lowest > key.highest
                  ? rng.sample_element(key.names).value
                  : value + 1 + step;
    } else if (violated->comparison >= ComparisonOperator::greater) {
      value = condition_value + (violated->comparison == ComparisonOperator::greater ? 1 : 0) +
              (rng.sample_bool(0.5) ? step : rng.sample_between(0, condition_value));
    } else {
      const Value highest = condition_value - (violated->comparison == ComparisonOperator::less ? 1 : 0);
      value = rng.sample_between(highest >= 1 ? 1 : highest - step, highest);
    }
  }
  return key.lowest <= key.highest ? std::clamp(value, std::min<Value>(key.lowest, -1), key.highest) : value;
}

void CallBuilder::apply_constraints() {
  for (const Key& key : keys()) {
    const bool applies = key.applies(call_);
    if (!explicit_keys_[key.index] || !applies) key.set(call_, key.get_default(call_));
    if (applies && !filter_->conditions.empty() && !filter_->allows(key, key.get(call_)))
      set(key, find_nearby_allowed_value(key, key.get(call_)));
  }
}

}  // namespace gemmfuzz
