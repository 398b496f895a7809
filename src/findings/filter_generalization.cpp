#include "findings/filter_generalization.h"

#include <algorithm>

#include "model/operand_keys.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

constexpr Value kMaxLoadWidth = 16;

bool selects_kernel(const Key& key) {
  return key.category == KeyCategory::size || key.category == KeyCategory::kind || key.name.starts_with("trans") ||
         key.name.starts_with("order") || &key == &get_key<&Call::api>();
}

/// The library cannot inspect the pointers in an array, so it matters little which one is misaligned, or by which key.
bool misaligns_batch_element(const Key& key, const Call& call) {
  const auto is_misaligned_stride = [&](const StrideKeys& matrix) {
    return &key == &matrix.stride() &&
           key.get(call) * get_size(get_layout(call, matrix.role).type) % kMaxLoadWidth != 0;
  };
  return uses_pointer_arrays(call) &&
         (key.category == KeyCategory::alignment || std::ranges::any_of(kMatrixStrideKeys, is_misaligned_stride));
}

std::vector<Condition> make_stride_conditions(const Key& key, const Call& call) {
  const Value value = key.get(call);
  if (value == 0) return {{&key, ComparisonOperator::equal, {0}}};
  if (is_giant(call)) return {};
  const Key* const padding = padding_key(key);
  std::vector<Condition> conditions = {{padding != nullptr ? padding : &key, ComparisonOperator::greater, {0}}};
  if (value % kMaxLoadWidth != 0) conditions.push_back({&key, ComparisonOperator::unequal, {0}, kMaxLoadWidth});
  if (padding == nullptr) conditions.push_back({&get_key<&Call::batch>(), ComparisonOperator::greater, {1}});
  return conditions;
}

std::vector<Condition> make_option_conditions(const Key& key, const Call& call) {
  const Value value = key.get(call);
  if (key.category == KeyCategory::stride) return make_stride_conditions(key, call);
  if (&key == &any_key("pointerAlign")) {
    return {{&key, ComparisonOperator::less, {kMaxLoadWidth}},
            {&get_key<&Call::op>(), ComparisonOperator::equal, {static_cast<Value>(call.op)}}};
  }
  if (key.category == KeyCategory::alignment)
    return {{&key, ComparisonOperator::at_most, {std::max<Value>(value, 8)}},
            {&key, ComparisonOperator::unequal, {kAlignToGuardPage}}};
  if (&key == &get_key<&Call::splitk>())
    return {{&key, value > 1 ? ComparisonOperator::greater : ComparisonOperator::less, {1}}};
  if (key.category == KeyCategory::data && key.names.empty())
    return {{&key, value < 0 ? ComparisonOperator::less : ComparisonOperator::greater, {0}}};
  const bool is_magnitude = value != 0 && (key.category == KeyCategory::scalar || key.category == KeyCategory::number);
  if (!is_magnitude) return {{&key, ComparisonOperator::equal, {value}}};
  std::vector<Condition> conditions = {{&key, ComparisonOperator::unequal, {key.get_default(call)}}};
  if (key.category == KeyCategory::number && value > 0)
    conditions.push_back({&key, ComparisonOperator::at_most, {4 * value}});
  return conditions;
}

}  // namespace

bool is_tuning(const Key& key) {
  return key.category == KeyCategory::algorithm && &key != &get_key<&Call::algo_id>() &&
         &key != &get_key<&Call::splitk>();
}

std::vector<const Key*> get_required_options(const Call& shrunk) {
  std::vector<const Key*> options;
  for (const Key& key : keys()) {
    const bool is_adjacent_to_guard_page =
        key.category == KeyCategory::alignment && key.get(shrunk) == kAlignToGuardPage;
    const bool is_option =
        !selects_kernel(key) && !is_tuning(key) && key.category != KeyCategory::probe && !is_adjacent_to_guard_page;
    if (!is_option || key.is_default(shrunk)) continue;
    const bool is_hidden_misalignment = misaligns_batch_element(key, shrunk);
    const Key* const option = is_hidden_misalignment ? &any_key("pointerAlign") : &key;
    if (!std::ranges::contains(options, option)) options.push_back(option);
  }
  return options;
}

Filter generalize_filter(const Call& shrunk, const Filter& region) {
  Filter generalized{{in_family_of(shrunk.op)}};
  const std::vector<const Key*> options = get_required_options(shrunk);
  for (const Key* key : options) append_all(generalized.conditions, make_option_conditions(*key, shrunk));
  std::ranges::copy_if(region.conditions, std::back_inserter(generalized.conditions), [&](const Condition& condition) {
    if (condition.key->name.starts_with("extent")) return true;
    return options.empty() && condition.key->category == KeyCategory::size &&
           condition.comparison < ComparisonOperator::greater;
  });
  return generalized;
}

Filter widen_filter(Filter filter, const Call& call) {
  for (Condition& condition : filter.conditions) {
    const Key& key = *condition.key;
    if (condition.allows(key.get(call))) continue;
    const bool is_enumerated = key.category == KeyCategory::kind || key.category == KeyCategory::choice ||
                               key.category == KeyCategory::algorithm;
    condition = {&key, ComparisonOperator::equal, is_enumerated ? std::vector{key.get(call)} : std::vector<Value>()};
  }
  std::erase_if(filter.conditions, [](const Condition& condition) { return condition.values.empty(); });
  return filter;
}

}  // namespace gemmfuzz
