#include "model/edit.h"

#include <array>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

Value adjust_stride(const Key& stride, const Call& before, const Call& after, StridePolicy policy) {
  const Value old_value = stride.get(before);
  const Value old_packed = stride.get_default(before);
  const Value packed = stride.get_default(after);
  if (policy == StridePolicy::value || old_value <= 0 || packed == old_packed) return old_value;
  if (policy == StridePolicy::alignment && old_value > old_packed)
    return round_up(packed, get_alignment(old_value, 64));
  return std::max<Value>(packed + old_value - old_packed, 0);
}

}  // namespace

void complete(Call& call, const KeySet& explicit_keys) {
  for (const Key& key : keys()) {
    if (!explicit_keys[key.index] || !key.applies(call)) key.set(call, key.get_default(call));
  }
}

KeySet get_non_default_keys(const Call& call) {
  KeySet explicit_keys;
  for (const Key& key : keys()) explicit_keys[key.index] = !key.is_default(call);
  return explicit_keys;
}

Call edited(const Call& call, std::span<const KeyAssignment> edits, StridePolicy policy) {
  const KeySet explicit_keys = get_non_default_keys(call);
  Call result = call;
  for (const Key& key : keys()) {
    const auto edit = std::ranges::find(edits, &key, &KeyAssignment::key);
    if (!key.applies(result) || (edit == edits.end() && !explicit_keys[key.index])) {
      key.set(result, key.get_default(result));
    } else if (edit != edits.end()) {
      key.set(result, edit->value);
    } else if (key.category == KeyCategory::stride) {
      key.set(result, adjust_stride(key, call, result, policy));
    }
  }
  return result;
}

Call with_signature(const Call& call, const TypeCombination& types) {
  // A placeholder for C exists only out of place, which the new types may not imply.
  const bool is_in_place =
      types.c == types.out && call.c_pointer == CPointer::own && (call.in_place || call.type_c != call.out);
  const auto value = [](auto choice) { return static_cast<Value>(choice); };
  return edited(call, std::array{KeyAssignment{&get_key<&Call::type>(), value(types.a)},
                                 KeyAssignment{&get_key<&Call::type_b>(), value(types.b)},
                                 KeyAssignment{&get_key<&Call::type_c>(), value(types.c)},
                                 KeyAssignment{&get_key<&Call::out>(), value(types.out)},
                                 KeyAssignment{&get_key<&Call::compute>(), value(types.compute)},
                                 KeyAssignment{&get_key<&Call::in_place>(), value(is_in_place)}});
}

Call reset(const Call& call, const KeySet& reset_keys) {
  const KeySet explicit_keys = get_non_default_keys(call) & ~reset_keys;
  Call result = call;
  for (const Key& key : keys()) {
    if (!explicit_keys[key.index] || !key.applies(result)) {
      key.set(result, key.get_default(result));
    } else if (key.category == KeyCategory::stride) {
      key.set(result, adjust_stride(key, call, result, StridePolicy::padding));
    }
  }
  return result;
}

KeySet get_keys_in_categories(std::initializer_list<KeyCategory> categories) {
  KeySet found;
  for (const Key& key : keys()) found[key.index] = std::ranges::contains(categories, key.category);
  return found;
}

}  // namespace gemmfuzz
