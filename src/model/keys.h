#pragma once

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/call.h"

namespace gemmfuzz {

/// The value of any member of `Call`. A double is stored as its bit pattern.
using Value = std::int64_t;

constexpr Value real_value(double number) { return std::bit_cast<Value>(number + 0.0); }  // + 0.0 drops the sign of -0.

enum class KeyCategory : std::uint8_t {
  kind,    ///< The operation and its types.
  choice,  ///< One of a few named values.
  size,
  stride,  ///< A leading dimension or batch stride, whose default depends on the sizes.
  number,
  scalar,
  alignment,
  algorithm,  ///< One part of a cuBLASLt algorithm's configuration.
  data,       ///< A property of the input values that a failure may depend on.
  probe,      ///< Test setup that is not an argument of the library call.
};

struct NamedValue {
  std::string_view text;
  Value value;
};

/// Describes one `key=value` of a case line. The key table drives parsing, printing, filters, shrinking and help.
struct Key {
  std::string_view name;
  std::string_view gemv_name;  ///< The name in GEMV calls; empty if it is `name`.
  KeyCategory category;
  std::vector<NamedValue> names;  ///< In shrinking order, simplest first.
  Value lowest, highest;          ///< The integers accepted in addition to `names`; none if lowest > highest.
  bool (*applies)(const Call&);
  Value (*get_default)(const Call&);  ///< Reads only keys earlier in the table.
  Value (*get)(const Call&);
  void (*set)(Call&, Value);
  std::string_view help;
  std::size_t index = 0;

  [[nodiscard]] std::string_view name_in(const Call& call) const {
    return is_gemv(call.op) && !gemv_name.empty() ? gemv_name : name;
  }
  [[nodiscard]] bool is_default(const Call& call) const { return get(call) == get_default(call); }
  /// Returns whether a case line can specify `value`.
  [[nodiscard]] bool accepts(Value value) const;
  [[nodiscard]] std::string print(Value value) const;
  /// Throws InputError.
  [[nodiscard]] Value parse(std::string_view text) const;
};

std::span<const Key> keys();
using KeySet = std::bitset<128>;

/// Returns null if no key is called `name`.
const Key* find_key(std::string_view name);
/// Returns the hint for an unknown key `typed`: the closest of `names`, or how to list the keys.
std::string suggest_key(std::string_view typed, std::span<const std::string_view> names);

template <auto member>
Value get_member(const Call& call) {
  if constexpr (std::is_same_v<decltype(member), double Call::*>) {
    return real_value(call.*member);
  } else {
    return static_cast<Value>(call.*member);
  }
}

template <auto member>
const Key& get_key() {
  static const Key& key = *std::ranges::find(keys(), &get_member<member>, &Key::get);
  return key;
}

}  // namespace gemmfuzz
