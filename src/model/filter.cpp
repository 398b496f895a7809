#include "model/filter.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "model/case_line.h"
#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr std::array<std::string_view, 6> kOperatorTokens = {"=", "!=", "<", "<=", ">", ">="};

Condition parse_condition(std::string_view token) {
  const auto make_error = [&](std::string_view reason) {
    return InputError(fmt::format("filter {}: {}", quote_text(token), reason));
  };
  const std::size_t operator_offset = std::min(token.find_first_of("=!<>"), token.size());
  const std::size_t values_offset = std::min(token.find_first_not_of("=!<>", operator_offset), token.size());
  const std::string_view operator_token = token.substr(operator_offset, values_offset - operator_offset);
  const auto* const known_operator = std::ranges::find(kOperatorTokens, operator_token == "==" ? "=" : operator_token);
  if (known_operator == kOperatorTokens.end()) throw make_error("write a condition like op=gemm, m>=64 or k%4!=0");

  const std::string_view left_operand = token.substr(0, operator_offset);
  const std::size_t percent = left_operand.find('%');
  Condition condition{&any_key(left_operand.substr(0, percent)),
                      static_cast<ComparisonOperator>(known_operator - kOperatorTokens.begin()),
                      {}};
  const KeyCategory category = condition.key->category;
  const bool ordered = category != KeyCategory::kind && category != KeyCategory::choice &&
                       condition.key->lowest <= condition.key->highest;
  if (percent != std::string_view::npos) {
    const char* const end = left_operand.data() + left_operand.size();
    if (std::from_chars(left_operand.data() + percent + 1, end, condition.modulus).ptr != end ||
        condition.modulus < 1) {
      throw make_error("% must be followed by an integer above 0");
    }
    if (!ordered) throw make_error("% needs a key that is an integer");
  }
  for (const std::string_view text : split(token.substr(values_offset), ",")) {
    condition.values.push_back(condition.modulus > 0 ? derived_keys().front().parse(text) : condition.key->parse(text));
  }
  if (condition.values.empty()) throw make_error("a value is missing");
  if (condition.comparison > ComparisonOperator::unequal) {
    if (condition.values.size() > 1) throw make_error("only = and != take a list");
    if (!ordered && category != KeyCategory::scalar) throw make_error("this key takes only = and !=");
  }
  return condition;
}

}  // namespace

bool Condition::allows(Value value) const {
  if (modulus > 0) value = value % modulus + (value % modulus < 0 ? modulus : 0);
  if (comparison <= ComparisonOperator::unequal) {
    return std::ranges::contains(values, value) == (comparison == ComparisonOperator::equal);
  }
  const std::partial_ordering order = key->category == KeyCategory::scalar
                                          ? std::bit_cast<double>(value) <=> std::bit_cast<double>(values.front())
                                          : value <=> values.front();
  switch (comparison) {
    case ComparisonOperator::less: return std::is_lt(order);
    case ComparisonOperator::at_most: return std::is_lteq(order);
    case ComparisonOperator::greater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

bool Filter::matches(const Call& call, std::string_view algorithm) const {
  const auto needs_explicit_algorithm = [&](const Condition& condition) {
    return !algorithm.empty() && condition.key->category == KeyCategory::algorithm;
  };
  const auto matches_original_call = [&](const Condition& condition) {
    return needs_explicit_algorithm(condition) || condition.allows(condition.key->get(call));
  };
  if (!std::ranges::all_of(conditions, matches_original_call)) return false;
  if (std::ranges::none_of(conditions, needs_explicit_algorithm)) return true;
  const Call explicit_call = set_explicit_algorithm(call, algorithm);
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    return !needs_explicit_algorithm(condition) || condition.allows(condition.key->get(explicit_call));
  });
}

bool Filter::allows(const Key& key, Value value) const {
  return std::ranges::all_of(
      conditions, [&](const Condition& condition) { return condition.key != &key || condition.allows(value); });
}

Condition in_family_of(Op op) {
  Condition condition{&get_key<&Call::op>(), ComparisonOperator::equal, {}};
  for (const NamedValue& name : condition.key->names) {
    if (get_family(static_cast<Op>(name.value)) == get_family(op)) condition.values.push_back(name.value);
  }
  return condition;
}

Filter parse_filter(std::string_view text) {
  Filter filter;
  for (const std::string& token : assignments(text)) filter.conditions.push_back(parse_condition(token));
  return filter;
}

std::string print(const Filter& filter) {
  std::vector<std::string> tokens;
  for (const Condition& condition : filter.conditions) {
    std::vector<std::string> values;
    values.reserve(condition.values.size());
    for (const Value value : condition.values) {
      values.push_back(condition.modulus > 0 ? fmt::to_string(value) : condition.key->print(value));
    }
    tokens.push_back(
        fmt::format("{}{}{}{}", condition.key->name, condition.modulus > 0 ? fmt::format("%{}", condition.modulus) : "",
                    kOperatorTokens[static_cast<std::size_t>(condition.comparison)], fmt::join(values, ",")));
  }
  return fmt::to_string(fmt::join(tokens, " "));
}

}  // namespace gemmfuzz
