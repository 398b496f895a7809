#pragma once

#include "fuzz/generator/swarm.h"
#include "model/edit.h"
#include "model/filter.h"
#include "results/profile.h"

namespace gemmfuzz {

/// A call under construction, generated in stages. Keys not yet set have their default value.
class CallBuilder {
 public:
  CallBuilder(RandomSource& source, const SwarmConfig& swarm, const Filter& only, Profile call_profile,
              TargetClass call_target_class)
      : rng(source), profile(call_profile), target_class(call_target_class), swarm_(&swarm), filter_(&only) {}

  template <auto member, typename Input>
  void set(Input value) {
    call_.*member = static_cast<std::remove_reference_t<decltype(call_.*member)>>(value);
    explicit_keys_.set(get_key<member>().index);
  }
  void set(const Key& key, Value value);

  /// Recomputes the defaults of unset keys, and moves any value that `--only` excludes to a nearby allowed one.
  void apply_constraints();

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] bool uses(GeneratorFeature feature) { return rng.sample_bool(swarm_->get_probability(feature)); }
  [[nodiscard]] bool is_for_cublas() const { return target_class != TargetClass::blas; }

  // NOLINTBEGIN(*-ref-data-members): a builder exists only while one call is generated.
  RandomSource& rng;
  const Profile profile;
  const TargetClass target_class;
  // NOLINTEND(*-ref-data-members)

 private:
  Value find_nearby_allowed_value(const Key& key, Value value);

  const SwarmConfig* swarm_;
  const Filter* filter_;
  Call call_;
  KeySet explicit_keys_;
};

// The generation stages. CaseGenerator::build_call defines their order.
void generate_entry_point(CallBuilder& builder);
void generate_lt_features(CallBuilder& builder);
void generate_shape(CallBuilder& builder);
void generate_strides(CallBuilder& builder);
void generate_giant_stride(CallBuilder& builder);
void generate_aliasing(CallBuilder& builder);
void generate_data_and_scalars(CallBuilder& builder);
void generate_modes(CallBuilder& builder);
void generate_data_range(CallBuilder& builder);
void generate_placement(CallBuilder& builder);
void violate_one_rule(CallBuilder& builder);

}  // namespace gemmfuzz
