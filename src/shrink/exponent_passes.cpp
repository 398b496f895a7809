#include <cmath>

#include "shrink/passes.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Returns the edit that adds `exponent` to the exponent key `key` of `call`.
KeyAssignment add_exponent(const Call& call, const Key& key, Value exponent) {
  return {&key, key.get(call) + exponent};
}

/// Moves the power of two in the scalar `source` into the exponent key `destination`.
void merge_scalar(ShrinkState& state, const Key& source, const Key& destination) {
  const auto scalar = std::bit_cast<double>(source.get(state.call()));
  if (scalar == 0 || std::abs(std::ilogb(scalar)) <= 1 || !destination.applies(state.call())) return;
  const int exponent = std::ilogb(scalar);
  state.attempt(std::array{KeyAssignment{&source, real_value(std::ldexp(scalar, -exponent))},
                           add_exponent(state.call(), destination, exponent)});
}

}  // namespace

/// A failure that depends on the magnitude of the result can get it from any factor. Moving every factor's exponent
/// into `expA` gives such failures one minimum.
void merge_exponents(ShrinkState& state) {
  const Key& exponent_a = get_key<&Call::exponent_a>();
  for (const Key* source :
       {&get_key<&Call::exponent_b>(), &get_key<&Call::row_exponent>(), &get_key<&Call::column_exponent>(),
        &get_key<&Call::k_exponent>(), &get_key<&Call::exponent_c>()}) {
    const Value exponent = source->get(state.call());
    if (exponent != 0)
      state.attempt(std::array{KeyAssignment{source, 0}, add_exponent(state.call(), exponent_a, exponent)});
  }
  for (const Key* source : {&get_key<&Call::alpha>(), &get_key<&Call::scale_a>(), &get_key<&Call::scale_b>()})
    merge_scalar(state, *source, exponent_a);
  for (const Key* source : {&get_key<&Call::beta>(), &get_key<&Call::scale_c>()})
    merge_scalar(state, *source, get_key<&Call::exponent_c>());
  // A large k may be needed only to increase the magnitude of the result.
  const Call call = state.call();
  for (Value step = 0;
       (call.exponent_a > 0 || call.signs != Signs::mixed) && call.k > 1 && step <= bit_count(call.k) + 6; ++step) {
    if (state.attempt(std::array{KeyAssignment{&get_key<&Call::k>(), 1}, add_exponent(call, exponent_a, step)})) return;
  }
}

void reduce_exponents(ShrinkState& state) {
  for (const Key& key : keys()) {
    if (key.category != KeyCategory::data || !key.names.empty()) continue;
    const Value sign = key.get(state.call()) < 0 ? -1 : 1;
    for (auto step = static_cast<Value>(std::bit_floor(static_cast<std::uint64_t>(sign * key.get(state.call()))));
         step > 0; step /= 2) {
      if (sign * key.get(state.call()) >= step) state.attempt(key, key.get(state.call()) - sign * step);
    }
  }
}

}  // namespace gemmfuzz
