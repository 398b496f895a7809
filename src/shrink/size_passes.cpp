#include <array>
#include <set>

#include "model/operand_keys.h"
#include "shrink/passes.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Returns candidates in [min_value, value), in ascending order to minimize the number of crashes. They preserve
/// remainders of `value`, or are at or just above powers of two.
std::set<Value> list_smaller_values(Value value, Value min_value) {
  std::set<Value> found = {min_value, min_value + 1, min_value + 2};
  for (Value power = 1; power <= value; power *= 2) {
    found.insert({value % power, value - power, power, power + 1, power + value % std::min<Value>(power, 64),
                  round_up(min_value, power), round_down(value, power)});
  }
  for (const Value period : {3, 5, 7}) {
    for (Value step = period; step < value; step *= 2) found.insert(value - step);
  }
  std::erase_if(found, [&](Value candidate) { return candidate < min_value || candidate >= value; });
  return found;
}

/// Reduces `get()` for as long as `attempt` accepts a smaller value.
template <typename Get, typename Attempt>
void minimize_value(Value min_value, Get get, Attempt attempt) {
  constexpr Value kBisectionThreshold = 1 << 20;
  while (get() > min_value && std::ranges::any_of(list_smaller_values(get(), min_value), attempt)) {
    // A large value probably exceeds a threshold. Bisection finds it in far fewer executions, each of which is slow.
    for (Value step = Value{1} << bit_count(get()); step > 0 && get() > kBisectionThreshold; step /= 2) {
      if (get() - step >= min_value) attempt(get() - step);
    }
  }
}

void lower_key(ShrinkState& state, const Key& key, Value min_value, Value sign = 1) {
  minimize_value(
      min_value, [&] { return sign * key.get(state.call()); },
      [&](Value value) { return state.attempt(key, sign * value); });
}

std::vector<const Key*> list_applicable_keys(KeyCategory category, const Call& call) {
  std::vector<const Key*> found;
  for (const Key& key : keys()) {
    if (key.category == category && key.applies(call)) found.push_back(&key);
  }
  return found;
}

template <typename Visit>
void for_each_pair(const std::vector<const Key*>& sizes, Visit visit) {
  for (std::size_t first = 0; first < sizes.size(); ++first) {
    for (std::size_t second = first + 1; second < sizes.size(); ++second) visit(*sizes[first], *sizes[second]);
  }
}

}  // namespace

void lower_sizes(ShrinkState& state) {
  const std::vector<const Key*> sizes = list_applicable_keys(KeyCategory::size, state.call());
  // Irrelevant sizes are set to 1 first, which makes every later execution faster.
  for (const Key* key : sizes) state.attempt(*key, 1);
  for (const Key* key : sizes) {
    if (key->get(state.call()) < 0) state.attempt(*key, -1);
    lower_key(state, *key, 1);
  }
}

void lower_tied_sizes(ShrinkState& state) {
  const auto lower_together = [&](const std::vector<const Key*>& tied) {
    const auto smallest = [&] {
      return std::ranges::min(tied, {}, [&](const Key* key) { return key->get(state.call()); })->get(state.call());
    };
    // The sizes are first divided to preserve their ratios, then decremented to preserve their differences.
    const auto attempt_all = [&](auto change) {
      std::vector<KeyAssignment> edits;
      edits.reserve(tied.size());
      for (const Key* key : tied) edits.push_back({key, change(key->get(state.call()))});
      return state.attempt(edits);
    };
    const bool are_multiples = std::ranges::all_of(
        tied, [&](const Key* key) { return smallest() > 0 && key->get(state.call()) % smallest() == 0; });
    if (are_multiples)
      minimize_value(1, smallest,
                     [&](Value to) { return attempt_all([&](Value value) { return value / smallest() * to; }); });
    minimize_value(1, smallest,
                   [&](Value to) { return attempt_all([&](Value value) { return value - smallest() + to; }); });
  };
  const std::vector<const Key*> sizes = list_applicable_keys(KeyCategory::size, state.call());
  for_each_pair(sizes, [&](const Key& first, const Key& second) { lower_together({&first, &second}); });
  std::vector<const Key*> large = sizes;
  std::erase_if(large, [&](const Key* key) { return key->get(state.call()) <= 1; });
  if (large.size() > 2) lower_together(large);
}

/// A threshold on a product of two sizes has many local minima. Moving the product into one size gives a unique one.
void merge_size_factors(ShrinkState& state) {
  for_each_pair(list_applicable_keys(KeyCategory::size, state.call()), [&](const Key& first, const Key& second) {
    const Call call = state.call();
    if (first.get(call) <= 1 || second.get(call) <= 1) return;
    const Value product = saturating_multiply(first.get(call), second.get(call));
    const auto make_merged_call = [&](Value value) {
      return edited(call, std::array{KeyAssignment{&first, 1}, KeyAssignment{&second, value}});
    };
    const Value smaller_product =
        std::max((first.get(call) - 1) * second.get(call), first.get(call) * (second.get(call) - 1));
    if (product <= second.highest && state.fails(make_merged_call(product)) &&
        !state.fails(make_merged_call(smaller_product)))
      state.take(make_merged_call(product));
  });
}

/// For a threshold on an offset, minimizes the size and increases the stride to preserve the maximum offset.
void merge_offset_factors(ShrinkState& state) {
  constexpr Value kMaxStepCount = 16;
  if (!is_giant(state.call())) return;
  // A large leading dimension may be needed only because it makes the default batch stride large.
  for (const auto& [role, ld, stride] : kMatrixStrideKeys) {
    const Call call = state.call();
    if (call.batch <= 1 || ld().is_default(call)) continue;
    const Call packed_ld_call = edited(
        call, std::array{KeyAssignment{&ld(), ld().get_default(call)}, KeyAssignment{&stride(), stride().get(call)}});
    if (state.fails(packed_ld_call)) state.take(packed_ld_call);
  }
  std::vector<const Key*> strides = list_applicable_keys(KeyCategory::stride, state.call());
  strides.insert(strides.end(), {&get_key<&Call::incx>(), &get_key<&Call::incy>()});
  for (const Key* size : list_applicable_keys(KeyCategory::size, state.call())) {
    for (const Key* stride : strides) {
      const Call call = state.call();
      const Value max_offset = saturating_multiply(size->get(call) - 1, std::abs(stride->get(call)));
      if (stride->is_default(call) || max_offset < kGiB / 16) continue;
      for (Value steps = 1; steps < std::min(size->get(call) - 1, kMaxStepCount + 1); steps *= 2) {
        const Value step = round_up(ceil_div(max_offset, steps), get_alignment(stride->get(call), 16));
        if (state.attempt(std::array{KeyAssignment{size, steps + 1},
                                     KeyAssignment{stride, stride->get(call) < 0 ? -step : step}}))
          break;
      }
    }
  }
}

void lower_strides(ShrinkState& state) {
  for (const Key* key : list_applicable_keys(KeyCategory::stride, state.call())) {
    const Value packed = key->get_default(state.call());
    const Value value = key->get(state.call());
    if (value != 0 && value < packed) state.attempt(*key, 0);
    if (value > packed) lower_key(state, *key, packed);
  }
}

/// Padding may only substitute for a size, by preventing dispatch to the vector routines. Replacing the padding with
/// that size gives a canonical form.
void absorb_padding(ShrinkState& state) {
  constexpr Value kMaxAbsorbed = 16;
  for (const auto& [role, ld, stride] : kMatrixStrideKeys) {
    const Call call = state.call();
    const Value padded = ld().get(call);
    if (padded <= ld().get_default(call) || padded > kMaxAbsorbed) continue;
    const Call packed = edited(call, ld(), ld().get_default(call));
    for (const Key* size : list_applicable_keys(KeyCategory::size, call)) {
      const Call filled = edited(packed, *size, padded);
      if (ld().get(filled) != padded || !state.fails(filled)) continue;
      state.take(filled);
      break;
    }
  }
}

void lower_numbers(ShrinkState& state) {
  for (const Key* key : {&get_key<&Call::incx>(), &get_key<&Call::incy>()}) {
    const Value value = key->get(state.call());
    if (value < 0) state.attempt(*key, -value);
    lower_key(state, *key, 1, key->get(state.call()) < 0 ? -1 : 1);
  }
  for (const Key* key : {&get_key<&Call::sm_count>(), &get_key<&Call::heuristic>(), &get_key<&Call::splitk>(),
                         &get_key<&Call::mantissa_bits>(), &get_key<&Call::thread_count>()}) {
    lower_key(state, *key, 1);
  }
  lower_key(state, get_key<&Call::workspace>(), 0);
  lower_key(state, get_key<&Call::offset_b>(), 0);
  if (state.call().algo != kDefaultGemmAlgo) {
    constexpr Value kFirstUnnamed = 24;
    for (const Value algo : {kTensorOpGemmAlgo, Value{0}, kFirstUnnamed}) {
      if (state.call().algo == algo || state.attempt(get_key<&Call::algo>(), algo)) break;
    }
  }
}

void scan_sizes(ShrinkState& state) {
  constexpr Value kMaxScan = 256;
  if (state.effort() != ShrinkMode::exhaustive) return;
  for (const Key* key : list_applicable_keys(KeyCategory::size, state.call())) {
    const Value value = key->get(state.call());
    // The scan starts at 1 for a value up to `kMaxScan`, and just below the value otherwise.
    for (Value smaller = std::max<Value>(1, value > kMaxScan ? value - kMaxScan / 8 : 1); smaller < value; ++smaller) {
      if (state.attempt(*key, smaller)) break;
    }
  }
}

}  // namespace gemmfuzz
