#include <array>

#include "model/contract.h"
#include "model/layout.h"
#include "model/type_combinations.h"
#include "shrink/passes.h"

namespace gemmfuzz {
namespace {

/// Resets as many of `selected_keys` at once as possible, since each crashing candidate terminates a worker.
void reset_in_halves(ShrinkState& state, std::span<const Key* const> selected_keys) {
  KeySet reset_keys;
  for (const Key* key : selected_keys) reset_keys.set(key->index);
  if (selected_keys.empty() || state.attempt(reset(state.call(), reset_keys)) || selected_keys.size() == 1) return;
  reset_in_halves(state, selected_keys.first(selected_keys.size() / 2));
  reset_in_halves(state, selected_keys.subspan(selected_keys.size() / 2));
}

std::vector<const Key*> list_non_default_keys(const Call& call, std::initializer_list<KeyCategory> categories) {
  const KeySet desired = get_non_default_keys(call) & get_keys_in_categories(categories);
  std::vector<const Key*> found;
  for (const Key& key : keys()) {
    if (desired[key.index]) found.push_back(&key);
  }
  return found;
}

/// Tries resetting `reset_keys` except for each subset of `count` of `selected_keys`, from index `first` on. Returns
/// whether a candidate was accepted.
bool try_key_subsets(ShrinkState& state, std::span<const Key* const> selected_keys, KeySet reset_keys,
                     std::size_t first, std::size_t count) {
  if (count == 0) return state.attempt(reset(state.call(), reset_keys));
  for (std::size_t index = first; index < selected_keys.size(); ++index) {
    if (try_key_subsets(state, selected_keys, KeySet(reset_keys).reset(selected_keys[index]->index), index + 1,
                        count - 1))
      return true;
  }
  return false;
}

/// One key makes a call invalid or empty, so usually all others, including types and sizes, can be reset at once.
void keep_one_key(ShrinkState& state) {
  KeySet all = get_non_default_keys(state.call());
  all.reset(get_key<&Call::op>().index);
  for (const Key& kept : keys()) {
    if (all[kept.index] && state.attempt(reset(state.call(), KeySet(all).reset(kept.index)))) return;
  }
}

/// Tries the values that precede the current value of `key` in `order`.
void try_simpler_values(ShrinkState& state, const Key& key, std::span<const Value> order) {
  for (const Value value : order) {
    if (value == key.get(state.call()) || state.attempt(key, value)) return;
  }
}

std::vector<Op> list_simpler_operations(Op op) {
  std::vector<Op> simpler;
  for (std::size_t index = 0; index < static_cast<std::size_t>(op); ++index) {
    const auto earlier = static_cast<Op>(index);
    if (is_gemv(earlier) == is_gemv(op) && !is_grouped(earlier)) simpler.push_back(earlier);
  }
  return simpler;
}

}  // namespace

void minimize_key_set(ShrinkState& state) {
  if (state.effort() != ShrinkMode::crash || state.best().size() > 1 || count_multiply_adds(state.call()) > 0x1p34)
    return;
  if (is_invalid_or_empty(state.call())) keep_one_key(state);
  const auto options = {KeyCategory::choice,    KeyCategory::stride, KeyCategory::number, KeyCategory::scalar,
                        KeyCategory::algorithm, KeyCategory::data,   KeyCategory::probe};
  for (const std::vector<const Key*>& selected_keys :
       {list_non_default_keys(state.call(), options), list_non_default_keys(state.call(), {KeyCategory::size})}) {
    KeySet all;
    for (const Key* key : selected_keys) all.set(key->index);
    const std::size_t max_count = is_giant(state.call()) ? 1 : selected_keys.size() > 14 ? 2 : 3;
    for (std::size_t count = 0;
         count <= max_count && count < selected_keys.size() && !try_key_subsets(state, selected_keys, all, 0, count);
         ++count) {
    }
  }
}

void reset_options(ShrinkState& state) {
  reset_in_halves(
      state, list_non_default_keys(state.call(),
                                   {KeyCategory::choice, KeyCategory::stride, KeyCategory::number, KeyCategory::scalar,
                                    KeyCategory::algorithm, KeyCategory::data, KeyCategory::probe}));
}

void restore_alignment(ShrinkState& state) {
  reset_in_halves(state, list_non_default_keys(state.call(), {KeyCategory::alignment}));
  for (const Key* key : list_non_default_keys(state.call(), {KeyCategory::alignment})) {
    if (key->get(state.call()) != kAlignToGuardPage)
      try_simpler_values(state, *key, std::array<Value, 7>{128, 64, 32, 16, 8, 4, 2});
  }
}

/// An operand that exactly fills its pages is adjacent to both guard pages, so with `guard=end` a read before its start
/// faults only at those sizes.
void move_guard_to_start(ShrinkState& state) {
  if (state.call().guard == GuardPageSide::start) return;
  for (const Key* size : list_non_default_keys(state.call(), {KeyCategory::size})) {
    const KeyAssignment at_start{&get_key<&Call::guard>(), static_cast<Value>(GuardPageSide::start)};
    const Value value = size->get(state.call());
    if (value > 2 && state.attempt(edited(state.call(), std::array{at_start, KeyAssignment{size, value / 2}}))) return;
  }
}

void simplify_operation(ShrinkState& state) {
  if (state.call().groups > 1 && !state.attempt(get_key<&Call::groups>(), 1)) {
    // The odd groups may be the ones that fail.
    const Call& call = state.call();
    state.attempt(std::array{KeyAssignment{&get_key<&Call::groups>(), 1}, KeyAssignment{&get_key<&Call::m>(), call.m2},
                             KeyAssignment{&get_key<&Call::n>(), call.n2}, KeyAssignment{&get_key<&Call::k>(), call.k2},
                             KeyAssignment{&get_key<&Call::batch>(), call.batch2},
                             KeyAssignment{&get_key<&Call::transa>(), get_member<&Call::transa2>(call)},
                             KeyAssignment{&get_key<&Call::transb>(), get_member<&Call::transb2>(call)},
                             KeyAssignment{&get_key<&Call::alpha>(), real_value(call.alpha2)},
                             KeyAssignment{&get_key<&Call::beta>(), real_value(call.beta2)}});
  }
  if (const Call& call = state.call(); is_gemv(call.op) && call.transa != Transpose::n) {
    // This keeps the vector lengths and stores the matrix transposed.
    const Call transposed = edited(
        call, std::array{KeyAssignment{&get_key<&Call::transa>(), 0}, KeyAssignment{&get_key<&Call::m>(), call.n},
                         KeyAssignment{&get_key<&Call::n>(), call.m}});
    if (state.fails(transposed)) state.take(transposed);
  }
  // A call that only sets up state for a later call may change its operation family.
  if (is_gemv(state.call().op) && &state.call() != &state.best().back())
    state.attempt(edited(state.call(), get_key<&Call::op>(), static_cast<Value>(Op::gemm)));
  for (const Op op : list_simpler_operations(state.call().op)) {
    if (state.attempt(edited(state.call(), get_key<&Call::op>(), static_cast<Value>(op)))) return;
  }
}

void simplify_types(ShrinkState& state) {
  KeySet entry_point;
  entry_point.set(get_key<&Call::api>().index).set(get_key<&Call::type_aux>().index);
  for (const TypeCombination& types : get_type_combinations()) {
    if (types == get_type_combination(state.call())) break;
    if (!is_documented(state.call().op, types)) continue;
    const Call retyped = with_signature(state.call(), types);
    if (state.attempt(retyped) || state.attempt(reset(retyped, entry_point))) break;
  }
  state.attempt(reset(state.call(), entry_point));
}

void simplify_choices(ShrinkState& state) {
  for (const Key* key : list_non_default_keys(state.call(), {KeyCategory::choice, KeyCategory::data})) {
    if (key->names.empty()) continue;
    std::vector<Value> order;
    order.reserve(key->names.size() + 2);
    for (const NamedValue& name : key->names) order.push_back(name.value);
    // The first value beyond each end of the named range represents all invalid values.
    if (key->lowest <= key->highest) order.insert(order.end(), {-1, std::ranges::max(order) + 1});
    try_simpler_values(state, *key, order);
  }
  for (const Key* key : list_non_default_keys(state.call(), {KeyCategory::scalar})) {
    try_simpler_values(state, *key,
                       std::array{key->get_default(state.call()), real_value(0), real_value(1), real_value(-1),
                                  real_value(2), real_value(0.5)});
  }
}

}  // namespace gemmfuzz
