#include "fuzz/generator/case_generator.h"

#include <rapidcheck.h>

#include <utility>

#include <fmt/format.h>

#include "fuzz/generator/call_builder.h"
#include "fuzz/generator/mutation.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "model/known_hangs.h"
#include "model/layout.h"
#include "model/rules.h"
#include "oracle/reduced_problem.h"
#include "support/hash.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

enum RandomStreamId : std::uint8_t { kCase, kSwarm, kProfile, kMutation };
constexpr std::int64_t kCasesPerSwarmConfig = 256;

/// Weights all input types about equally, and within each type favors the default compute type.
std::size_t get_type_weight(const TypeCombination& types) {
  if (is_fp8(types.a)) return 3;
  if (types.compute == get_default_compute_type(types.a, types.out))
    return types.out == get_default_output_type(types.a) ? (get_size(types.a) == 2 ? 20 : 14) : 6;
  return types.compute == ComputeType::bf16x9                                           ? 1
         : types.compute == ComputeType::f16 || types.compute == ComputeType::fast_tf32 ? 5
                                                                                        : 2;
}

}  // namespace

CaseGenerator::CaseGenerator(TargetClass target_class, ProfileSelection selection, Filter only, std::uint64_t seed)
    : target_class_(target_class),
      selection_(selection),
      filter_(std::move(only)),
      seed_(seed),
      has_size_conditions_(std::ranges::any_of(filter_.conditions,
                                               [](const Condition& condition) {
                                                 return condition.key->category == KeyCategory::size &&
                                                        condition.modulus == 0 &&
                                                        (condition.comparison == ComparisonOperator::equal ||
                                                         condition.comparison >= ComparisonOperator::greater);
                                               })),
      swarm_(RandomSource(make_random_source(seed, kSwarm, 0))) {
  std::vector<TypedOperation> weighted;
  for (std::size_t index = 0; index < kOpCount; ++index) {
    const auto op = static_cast<Op>(index);
    std::vector<TypedOperation> candidates;
    for (const TypeCombination& types : get_type_combinations()) {
      const bool is_supported = target_class != TargetClass::blas || (op != Op::lt && is_documented(Op::gemv, types));
      const auto allows = [&]<auto member>(auto value) {
        return filter_.allows(get_key<member>(), static_cast<Value>(value));
      };
      if (is_supported && is_documented(op, types) && allows.operator()<&Call::op>(op) &&
          allows.operator()<&Call::type>(types.a) && allows.operator()<&Call::type_b>(types.b) &&
          allows.operator()<&Call::out>(types.out) && allows.operator()<&Call::compute>(types.compute)) {
        candidates.insert(candidates.end(), get_type_weight(types), {op, types});
      }
    }
    constexpr std::size_t kResolution = 200;
    const std::size_t count =
        candidates.empty() ? 0
                           : (target_class == TargetClass::blas ? info(op).blas_weight : info(op).weight) * kResolution;
    for (std::size_t copy = 0; copy < count; ++copy) weighted.push_back(candidates[copy * candidates.size() / count]);
  }
  if (weighted.empty()) return;
  const auto count = weighted.size();
  operations_ = rc::gen::map(rc::gen::inRange<std::size_t>(0, count),
                             [table = std::make_shared<const std::vector<TypedOperation>>(std::move(weighted))](
                                 std::size_t index) { return (*table)[index]; });
}

bool CaseGenerator::is_acceptable(const Call& call, Profile profile) const {
  const ContractResult expectation = evaluate_contract(call, {});
  if (expectation.expected_outcome == ExpectedOutcome::undefined ||
      (expectation.expected_outcome == ExpectedOutcome::must_refuse) != (profile == Profile::invalid))
    return false;
  if (!filter_.matches(call) || is_known_to_hang(call)) return false;
  if (target_class_ == TargetClass::blas && (call.index_bits > 32 || overflows_blas_vector(call))) return false;
  const Call valid = get_valid_call(call, expectation);
  constexpr double kMaxOverlappingWork = 1 << 15;
  if (needs_dense_oracle(valid) && (count_multiply_adds(valid) > kMaxOverlappingWork ||
                                    (has_aliased_inputs(valid) && largest_operand_bytes(valid) > kMiB)))
    return false;
  if (target_class_ == TargetClass::gpu && call.layout == MemoryOrder::row) return false;
  if (profile == Profile::giant && largest_operand_bytes(valid) < kGiB) return false;
  // Sizes that `--only` requests need not fit any profile.
  return fits(valid, profile, target_class_) || (has_size_conditions_ && !selection_ && profile != Profile::giant);
}

Call CaseGenerator::build_call(RandomSource& rng, const TypedOperation& operation, Profile profile,
                               const SwarmConfig& swarm) const {
  CallBuilder builder(rng, swarm, filter_, profile, target_class_);
  builder.set<&Call::op>(operation.op);
  builder.set<&Call::type>(operation.types.a);
  builder.set<&Call::type_b>(operation.types.b);
  builder.set<&Call::type_c>(operation.types.c);
  builder.set<&Call::out>(operation.types.out);
  builder.set<&Call::compute>(operation.types.compute);
  for (const auto stage : {generate_entry_point, generate_lt_features, generate_shape, generate_strides,
                           generate_giant_stride, generate_aliasing, generate_modes, generate_data_and_scalars,
                           generate_data_range, generate_placement, violate_one_rule}) {
    stage(builder);
  }
  return builder.call();
}

std::optional<Call> CaseGenerator::generate_call(RandomSource& rng, Profile profile, const SwarmConfig& swarm) const {
  constexpr int kAttempts = 64;
  for (int attempt = 0; attempt < kAttempts && operations_; ++attempt) {
    const Call call = build_call(rng, rng(*operations_), profile, swarm);
    if (is_acceptable(call, profile)) return call;
  }
  return std::nullopt;
}

rc::Gen<TestCase> CaseGenerator::cases(Profile profile, const SwarmConfig& swarm) const {
  return [this, profile, swarm](const rc::Random& random, int /*size*/) {
    RandomSource rng(random);
    TestCase calls;
    const bool is_sequence =
        profile == Profile::small && rng.sample_bool(swarm.get_probability(GeneratorFeature::sequence));
    for (std::int64_t count = is_sequence ? rng.sample_between(2, 4) : 1; count > 0; --count) {
      // State leaks most easily between calls that are nearly the same.
      const bool varies_last = !calls.empty() && rng.sample_bool(0.5);
      const std::optional<Call> call =
          varies_last ? mutate_call(rng, calls.back(), profile, swarm) : generate_call(rng, profile, swarm);
      if (call) calls.push_back(*call);
    }
    return rc::shrinkable::just(std::move(calls));
  };
}

const SwarmConfig& CaseGenerator::get_swarm_config(std::int64_t case_index) {
  if (std::exchange(swarm_interval_, case_index / kCasesPerSwarmConfig) != case_index / kCasesPerSwarmConfig)
    swarm_ = SwarmConfig(RandomSource(make_random_source(seed_, kSwarm, swarm_interval_)));
  return swarm_;
}

Profile select_profile(std::uint64_t seed, ProfileSelection selection, TargetClass target_class,
                       std::int64_t case_index) {
  if (selection) return *selection;
  double remainder = RandomSource(make_random_source(seed, kProfile, case_index)).sample_fraction();
  for (std::size_t index = kProfileCount - 1; index > 0; --index) {
    remainder -= share_of_cases(static_cast<Profile>(index), target_class);
    if (remainder < 0) return static_cast<Profile>(index);
  }
  return Profile::small;
}

TestCase CaseGenerator::draw_case(std::int64_t case_index, std::optional<Profile> profile) {
  return cases(profile.value_or(select_profile(case_index)), get_swarm_config(case_index))(
             make_random_source(seed_, kCase, case_index), rc::kNominalSize)
      .value();
}

std::string CaseGenerator::fingerprint() {
  constexpr std::int64_t kCases = 200;
  std::string lines;
  for (std::int64_t case_index = 0; case_index < kCases; ++case_index)
    lines += print(draw_case(case_index * kCasesPerSwarmConfig / 8));
  return fmt::format("{:016x}", hash_text(lines));
}

TestCase CaseGenerator::generate_any_case(std::int64_t case_index) {
  constexpr std::int64_t kAttempts = 4;
  for (std::int64_t attempt = 0; attempt < kAttempts; ++attempt) {
    for (std::size_t index = 0; index < kProfileCount; ++index) {
      const auto profile = static_cast<Profile>(index);
      if ((selection_ && selection_ != profile) || share_of_cases(profile, target_class_) == 0) continue;
      // The indices are one swarm interval apart, so that each case has different features enabled.
      if (TestCase calls = draw_case((case_index * kAttempts + attempt) * kCasesPerSwarmConfig, profile);
          !calls.empty())
        return calls;
    }
  }
  return {};
}

std::optional<Call> CaseGenerator::mutate_call(RandomSource& rng, const Call& parent, Profile profile,
                                               const SwarmConfig& swarm) const {
  constexpr int kAttempts = 4;
  const Call donor = build_call(rng, {parent.op, get_type_combination(parent)}, profile, swarm);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Call child = apply_mutations(rng, parent, donor);
    if (is_acceptable(child, profile)) return child;
  }
  return std::nullopt;
}

std::optional<Call> CaseGenerator::follow_up(const Call& parent, Profile profile, std::int64_t case_index) const {
  RandomSource rng(make_random_source(seed_, kMutation, case_index));
  const Call child = mutate_within_kernel(rng, parent);
  return is_acceptable(child, profile) ? std::optional(child) : std::nullopt;
}

std::optional<Call> CaseGenerator::mutate(const std::function<std::optional<Call>(RandomSource&)>& choose_seed,
                                          Profile profile, std::int64_t case_index) {
  RandomSource rng(make_random_source(seed_, kMutation, case_index));
  const std::optional<Call> parent = rng.sample_bool(0.5) ? choose_seed(rng) : std::nullopt;
  return parent ? mutate_call(rng, *parent, profile, get_swarm_config(case_index)) : std::nullopt;
}

}  // namespace gemmfuzz
