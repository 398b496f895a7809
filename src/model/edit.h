#pragma once

#include <initializer_list>
#include <span>

#include "model/keys.h"
#include "model/type_combinations.h"

namespace gemmfuzz {

/// Sets every key that is not in `explicit_keys`, or does not apply, to its default.
void complete(Call& call, const KeySet& explicit_keys);

KeySet get_non_default_keys(const Call& call);

struct KeyAssignment {
  const Key* key;
  Value value;
};

/// The property of a padded leading dimension or stride that is preserved when the sizes change.
enum class StridePolicy : std::uint8_t { padding, alignment, value };

/// Returns `call` with `edits` applied. Other keys that had their default get the default for the edited call.
Call edited(const Call& call, std::span<const KeyAssignment> edits, StridePolicy policy = StridePolicy::padding);

inline Call edited(const Call& call, const Key& key, Value value, StridePolicy policy = StridePolicy::padding) {
  const KeyAssignment edit{&key, value};
  return edited(call, {&edit, 1}, policy);
}

Call with_signature(const Call& call, const TypeCombination& types);

/// Returns `call` with `reset_keys` set to their defaults.
Call reset(const Call& call, const KeySet& reset_keys);

KeySet get_keys_in_categories(std::initializer_list<KeyCategory> categories);

}  // namespace gemmfuzz
