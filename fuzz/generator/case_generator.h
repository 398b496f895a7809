#pragma once

#include <functional>
#include <optional>

#include "fuzz/generator/random_source.h"
#include "fuzz/generator/swarm.h"
#include "model/filter.h"
#include "model/type_combinations.h"
#include "results/generation_config.h"
#include "results/profile.h"

namespace gemmfuzz {

/// Returns the profile of case `case_index` in an unguided campaign.
Profile select_profile(std::uint64_t seed, ProfileSelection selection, TargetClass target_class,
                       std::int64_t case_index);

/// Generates cases that the contract defines and `--only` allows. Not thread-safe.
class CaseGenerator {
 public:
  CaseGenerator(TargetClass target_class, ProfileSelection selection, Filter only, std::uint64_t seed);

  CaseGenerator(TargetClass target_class, const GenerationConfig& plan)
      : CaseGenerator(target_class, parse_profile(plan.profile), parse_filter(plan.only), plan.seed) {}

  /// Returns a hash of the first unguided cases, which shows whether another release generates the same ones.
  std::string fingerprint();
  /// A generated case is empty if `--only` allows no call, or too few for sampling to find one.
  [[nodiscard]] rc::Gen<TestCase> cases(Profile profile, const SwarmConfig& swarm) const;

  /// Generates case `case_index`. Without `profile`, it depends only on the constructor's arguments and the index.
  TestCase draw_case(std::int64_t case_index, std::optional<Profile> profile = std::nullopt);
  /// Generates a case from the least expensive profile that yields one; empty if none does.
  TestCase generate_any_case(std::int64_t case_index);
  [[nodiscard]] Profile select_profile(std::int64_t case_index) const {
    return gemmfuzz::select_profile(seed_, selection_, target_class_, case_index);
  }
  /// For about half of all indices, returns a mutation of the seed that `choose_seed` returns.
  std::optional<Call> mutate(const std::function<std::optional<Call>(RandomSource&)>& choose_seed, Profile profile,
                             std::int64_t case_index);
  /// Returns a mutation that should run the same kernel as `parent`.
  [[nodiscard]] std::optional<Call> follow_up(const Call& parent, Profile profile, std::int64_t case_index) const;

 private:
  struct TypedOperation {
    Op op;
    TypeCombination types;
  };

  [[nodiscard]] Call build_call(RandomSource& rng, const TypedOperation& operation, Profile profile,
                                const SwarmConfig& swarm) const;
  [[nodiscard]] std::optional<Call> generate_call(RandomSource& rng, Profile profile, const SwarmConfig& swarm) const;
  [[nodiscard]] std::optional<Call> mutate_call(RandomSource& rng, const Call& parent, Profile profile,
                                                const SwarmConfig& swarm) const;
  [[nodiscard]] bool is_acceptable(const Call& call, Profile profile) const;
  const SwarmConfig& get_swarm_config(std::int64_t case_index);

  TargetClass target_class_;
  ProfileSelection selection_;
  Filter filter_;
  std::uint64_t seed_;
  bool has_size_conditions_;
  std::optional<rc::Gen<TypedOperation>> operations_;
  std::int64_t swarm_interval_ = 0;
  SwarmConfig swarm_;
};

}  // namespace gemmfuzz
