#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/derived_keys.h"

namespace gemmfuzz {

enum class ComparisonOperator : std::uint8_t { equal, unequal, less, at_most, greater, at_least };

/// One token of a filter, such as `type=f16,bf16`, `m>=64` or `k%4!=0`.
struct Condition {
  const Key* key;
  ComparisonOperator comparison;
  std::vector<Value> values;  ///< Only `=` and `!=` take more than one value.
  Value modulus = 0;

  [[nodiscard]] bool allows(Value value) const;
  bool operator==(const Condition&) const = default;
};

/// A conjunction of conditions. The empty filter matches every call.
struct Filter {
  std::vector<Condition> conditions;

  /// If `algorithm` is not empty, conditions on algorithm keys are tested against it instead of `call`.
  [[nodiscard]] bool matches(const Call& call, std::string_view algorithm = {}) const;
  [[nodiscard]] bool allows(const Key& key, Value value) const;
  bool operator==(const Filter&) const = default;
};

/// Returns a condition that matches every operation in the `OperationFamily` of `op`.
Condition in_family_of(Op op);

/// Throws InputError.
Filter parse_filter(std::string_view text);
std::string print(const Filter& filter);

}  // namespace gemmfuzz
