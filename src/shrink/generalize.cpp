#include "shrink/generalize.h"

#include <array>
#include <set>

#include "model/contract.h"
#include "model/edit.h"
#include "model/layout.h"
#include "model/type_combinations.h"
#include "shrink/infer_conditions.h"
#include "support/integer_math.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

class FailureGeneralizer {
 public:
  FailureGeneralizer(const Call& shrunk, const Call& original, const CallPredicate& predicate, ShrinkMode mode)
      : call_(shrunk), original_(original), predicate_(&predicate), is_crash_mode_(mode == ShrinkMode::crash) {}

  Generalization run() {
    find_nearest_passing();
    if (is_invalid_or_empty(call_)) {
      generalize_missing_return();
      return generalization_;
    }
    generalize_operation();
    generalize_types();
    for (const Key& key : keys()) {
      if (!key.applies(call_)) continue;
      switch (key.category) {
        case KeyCategory::size: generalize_size(key); break;
        case KeyCategory::stride: generalize_stride(key); break;
        case KeyCategory::choice:
        case KeyCategory::scalar:
        case KeyCategory::number:
        case KeyCategory::alignment: generalize_option(key); break;
        case KeyCategory::algorithm: generalize_algorithm(key); break;
        case KeyCategory::data: generalize_data(key); break;
        case KeyCategory::probe:
          if (&key == &get_key<&Call::data>() && call_.data == DataPattern::special)
            add({{&key, ComparisonOperator::equal, {key.get(call_)}}});
          break;
        case KeyCategory::kind: break;
      }
    }
    generalize_extents();
    return generalization_;
  }

 private:
  void add(const std::vector<Condition>& conditions) { append_all(generalization_.region.conditions, conditions); }

  /// Records the outcome of `candidate` in `samples[value]`, unless it is untestable. Returns whether it failed.
  bool sample(OutcomeByValue& samples, Value value, const Call& candidate) {
    if (samples.contains(value)) return samples[value];
    const Outcome outcome = (*predicate_)(candidate);
    if (outcome != Outcome::untestable) samples[value] = outcome == Outcome::fails;
    return outcome == Outcome::fails;
  }

  bool sample(OutcomeByValue& samples, const Key& key, Value value) {
    return sample(samples, value, edited(call_, key, value, StridePolicy::alignment));
  }

  void find_nearest_passing() {
    std::vector<Call> neighbours;
    for (const Value step : {-1, 1}) {
      for (const Key* key :
           {&get_key<&Call::k>(), &get_key<&Call::n>(), &get_key<&Call::m>(), &get_key<&Call::batch>()}) {
        const Value value = key->get(call_);
        if (key->applies(call_) && value + step > 0 && (step < 0 || !is_crash_mode_))
          neighbours.push_back(edited(call_, *key, value + step, StridePolicy::value));
      }
      if (step > 0) break;
      for (const Key& key : keys().subspan(1)) {
        if (!key.is_default(call_)) neighbours.push_back(edited(call_, key, key.get_default(call_)));
      }
    }
    const auto found =
        std::ranges::find_if(neighbours, [&](const Call& call) { return (*predicate_)(call) == Outcome::passes; });
    if (found != neighbours.end()) generalization_.nearest_passing = *found;
  }

  /// The library failed to return early. Its behaviour after that depends on every key, but is irrelevant to the bug.
  void generalize_missing_return() {
    const Key& reason_key = any_key(is_empty(call_) ? "empty" : "breaks");
    add({in_family_of(call_.op), {&reason_key, ComparisonOperator::equal, {reason_key.get(call_)}}});
    if (call_.api == EntryPoint::ex && !is_empty(call_))
      add({{&get_key<&Call::api>(), ComparisonOperator::equal, {static_cast<Value>(EntryPoint::ex)}}});
  }

  void generalize_operation() {
    const Key& op = get_key<&Call::op>();
    OutcomeByValue samples = {{op.get(call_), true}, {op.get(original_), true}};
    for (const NamedValue& name : op.names) {
      if (is_gemv(static_cast<Op>(name.value)) == is_gemv(call_.op)) sample(samples, op, name.value);
    }
    std::vector<Value> failing;
    for (const auto& [value, fails] : samples) {
      if (fails) failing.push_back(value);
    }
    add({{&op, ComparisonOperator::equal, failing}});
  }

  void generalize_types() {
    std::vector<Call> failing = {call_, original_};
    bool some_pass = false;
    for (const TypeCombination& types : get_type_combinations()) {
      // In crash mode, a failure with two input element sizes is assumed to occur with all types.
      if (is_crash_mode_ &&
          std::ranges::any_of(failing, [&](const Call& call) { return get_size(call.type) != get_size(call_.type); }))
        return;
      const auto has_same_types = [&](const Call& call) { return call.type == types.a && call.out == types.out; };
      if (is_crash_mode_ && std::ranges::any_of(failing, has_same_types)) continue;
      if (!is_documented(call_.op, types) || types == get_type_combination(call_)) continue;
      Call retyped = with_signature(call_, types);
      if (!has_routine(retyped, retyped.api)) retyped.api = EntryPoint::ex;
      const Outcome outcome = (*predicate_)(retyped);
      if (outcome == Outcome::fails) failing.push_back(retyped);
      some_pass |= outcome != Outcome::fails && (outcome != Outcome::untestable || types.a == DataType::f32);
    }
    if (!some_pass && !is_crash_mode_) return;
    for (const Key* key : {&get_key<&Call::type>(), &get_key<&Call::out>()}) {
      std::set<Value> values;
      for (const Call& call : failing) values.insert(key->get(call));
      const bool follows_type = std::ranges::all_of(failing, [](const Call& call) { return call.out == call.type; });
      if (key == &get_key<&Call::type>() || !follows_type)
        add({{key, ComparisonOperator::equal, {values.begin(), values.end()}}});
    }
    if (!get_key<&Call::compute>().is_default(call_)) {
      std::set<Value> computes;
      for (const Call& call : failing) computes.insert(static_cast<Value>(call.compute));
      add({{&get_key<&Call::compute>(), ComparisonOperator::equal, {computes.begin(), computes.end()}}});
    }
  }

  [[nodiscard]] std::vector<Value> list_alternatives(const Key& key) const {
    if (key.category == KeyCategory::scalar)
      return {real_value(0), real_value(1), real_value(-1), real_value(2), real_value(0.5)};
    if (key.category == KeyCategory::alignment) return {kDefaultAlignment, 128, 64, 32, 16, 8, 4, 2, 1};
    if (&key == &get_key<&Call::incx>() || &key == &get_key<&Call::incy>()) return {1, -1, 2, -2, 3, -3};
    if (&key == &get_key<&Call::workspace>()) return {kDefaultWorkspace, 0, kMiB};
    if (&key == &get_key<&Call::thread_count>()) return {1, 2};
    std::vector<Value> values = {key.get_default(call_)};
    if (key.category == KeyCategory::number) return values;
    for (const NamedValue& name : key.names) values.push_back(name.value);
    return values;
  }

  void generalize_option(const Key& key) {
    const Value value = key.get(call_);
    const bool is_needed = !key.is_default(call_);
    // Adjacency to the guard page only makes an overrun detectable; other alignments also overrun at some sizes.
    if (key.category == KeyCategory::alignment && (value == kAlignToGuardPage || !is_needed)) return;
    OutcomeByValue samples = {{value, true}};
    if (key.applies(original_) && key.category != KeyCategory::alignment) samples[key.get(original_)] = true;
    if (is_needed) samples[key.get_default(call_)] = false;
    const bool is_structural =
        &key == &get_key<&Call::transa>() || &key == &get_key<&Call::transb>() || &key == &get_key<&Call::beta>();
    for (const Value other : list_alternatives(key)) {
      if (is_crash_mode_ && !(is_structural && samples.size() == 1)) break;
      sample(samples, key, other);
    }
    const bool is_increment = &key == &get_key<&Call::incx>() || &key == &get_key<&Call::incy>();
    if (is_increment && is_needed && is_giant(call_)) {
      // `generalize_extents` covers the magnitude of the increment.
      add({{&key, value < 0 ? ComparisonOperator::less : ComparisonOperator::greater, {0}}});
    } else if (is_increment && is_needed && value != 0 &&
               (is_crash_mode_ || std::ranges::all_of(samples, [&](const auto& entry) {
                  return entry.second == (value < 0 ? entry.first <= value : entry.first >= value);
                }))) {
      add({{&key, value < 0 ? ComparisonOperator::at_most : ComparisonOperator::at_least, {value}}});
    } else if (is_needed && !is_increment && value != 0 && &key != &get_key<&Call::thread_count>() &&
               (key.category == KeyCategory::number || (key.category == KeyCategory::scalar && is_crash_mode_))) {
      add({{&key, ComparisonOperator::unequal, {key.get_default(call_)}}});
    } else {
      add(fit_values(key, samples));
    }
  }

  /// Shrinking has minimized the magnitude of each exponent, so larger magnitudes are assumed to fail too.
  void generalize_data(const Key& key) {
    const Value value = key.get(call_);
    if (key.is_default(call_)) return;
    add({{&key,
          !key.names.empty() ? ComparisonOperator::equal
          : value < 0        ? ComparisonOperator::at_most
                             : ComparisonOperator::at_least,
          {value}}});
  }

  /// A call that uses the heuristic has no algorithm keys, so an explicit algorithm is matched only by `algo_id` and by
  /// whether it splits k.
  void generalize_algorithm(const Key& key) {
    if (&key == &get_key<&Call::algo_id>() && !key.is_default(call_))
      add({{&key, ComparisonOperator::equal, {key.get(call_)}}});
    if (&key == &get_key<&Call::splitk>() && call_.splitk > 1) add({{&key, ComparisonOperator::greater, {1}}});
  }

  [[nodiscard]] OutcomeByValue sample_larger_values(const Key& key) {
    const Value value = key.get(call_);
    OutcomeByValue samples = {{value, true}};
    if (is_crash_mode_) {
      for (Value step = 1; step <= 256 && !sample(samples, key, value + step); step *= 2) {
      }
      if (key.category == KeyCategory::size && key.get(original_) >= value) samples[key.get(original_)] = true;
      return samples;
    }
    for (Value step = 1; step <= 32; ++step) sample(samples, key, value + step);
    for (const Value step : {64, 128, 256, 1024}) sample(samples, key, value + step);
    return samples;
  }

  void generalize_size(const Key& key) {
    const Value value = key.get(call_);
    if (value <= 0) return add({{&key, value == 0 ? ComparisonOperator::equal : ComparisonOperator::less, {0}}});
    if (is_giant(call_)) {
      // `generalize_extents` covers the magnitude of this size.
      if (value > 1) add({{&key, ComparisonOperator::greater, {1}}});
      return;
    }
    if (is_crash_mode_ && value == 1 && key.get(original_) > 1) return;
    const std::vector<Condition> conditions = fit_numbers(key, sample_larger_values(key));
    const bool is_one_value = !conditions.empty() && conditions.front().comparison == ComparisonOperator::equal &&
                              conditions.front().modulus == 0;
    if (value > 1 && !is_one_value) add({{&key, ComparisonOperator::at_least, {value}}});
    add(conditions);
  }

  void generalize_stride(const Key& key) {
    const Value value = key.get(call_);
    const Value padding = value - key.get_default(call_);
    const Key* const pad = padding_key(key);
    const bool is_leading = pad != nullptr;
    if (padding < 0)
      return add({is_leading && value > 0 ? Condition{pad, ComparisonOperator::less, {0}}
                                          : Condition{&key, ComparisonOperator::at_most, {value}}});
    if (is_giant(call_) || (padding == 0 && (is_crash_mode_ || !is_leading))) return;
    std::vector<Condition> conditions = fit_numbers(key, sample_larger_values(key));
    const auto is_limit = [](const Condition& condition) { return condition.modulus == 0; };
    if (std::erase_if(conditions, is_limit) > 0 && is_leading)
      conditions = {{pad, ComparisonOperator::at_most, {pad->get(call_)}}};
    if (conditions.empty() && padding > 0)
      conditions = {{is_leading ? pad : &key, ComparisonOperator::at_least, {is_leading ? pad->get(call_) : value}}};
    add(conditions);
  }

  void generalize_extents() {
    if (!is_giant(call_)) return;
    const std::array<std::pair<OperandRole, const char*>, 6> operands = {{{OperandRole::a, "extentA"},
                                                                          {OperandRole::b, "extentB"},
                                                                          {OperandRole::c, "extentC"},
                                                                          {OperandRole::d, "extentD"},
                                                                          {OperandRole::bias, "extentBias"},
                                                                          {OperandRole::aux, "extentAux"}}};
    for (const auto& [role, name] : operands) {
      const OperandLayout layout = get_layout(call_, role);
      if (!has_operand(call_, role) || layout.bytes() < 2 * kGiB) continue;
      // The extent includes the padding of the last column, which is never accessed.
      const Value accessed_extent =
          layout.get_offset(layout.reversed ? 0 : layout.sizes[0] - 1, layout.sizes[1] - 1, layout.sizes[2] - 1) + 1;
      add({{&any_key(name),
            ComparisonOperator::at_least,
            {Value{1} << (bit_count(std::max(accessed_extent, layout.extent / 2)) - 1)}}});
    }
  }

  Call call_, original_;
  const CallPredicate* predicate_;
  bool is_crash_mode_;
  Generalization generalization_;
};

}  // namespace

Generalization explain(const Call& shrunk, const Call& original, const CallPredicate& predicate, ShrinkMode mode) {
  return FailureGeneralizer(shrunk, original, predicate, mode).run();
}

}  // namespace gemmfuzz
