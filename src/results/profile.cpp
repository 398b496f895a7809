#include "results/profile.h"

#include <fmt/format.h>

#include "model/contract.h"
#include "model/layout.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

struct ProfileConfig {
  double time_fraction, case_fraction;
  std::array<int, 3> log_work, log_elements;  ///< Indexed by TargetClass.
};

constexpr std::array<ProfileConfig, kProfileCount> kProfileConfigs = {{
    {0.42, 0.9200, {32, 21, 15}, {22, 17, 13}},
    {0.22, 0.0250, {40, 28, 19}, {27, 21, 16}},
    {0.20, 0.0140, {34, 27, 20}, {28, 25, 19}},
    {0.14, 0.0010, {39, 21, 15}, {33, 17, 13}},
    {0.02, 0.0400, {32, 21, 15}, {22, 17, 13}},
}};

const ProfileConfig& get_profile_config(Profile profile) { return kProfileConfigs[static_cast<std::size_t>(profile)]; }
bool is_possible(Profile profile, TargetClass target_class) {
  return profile != Profile::invalid || target_class != TargetClass::blas;
}

}  // namespace

ProfileSelection parse_profile(std::string_view name) {
  for (std::size_t index = 0; index < kProfileCount; ++index) {
    if (equals_normalized(name, kProfileNames[index])) return static_cast<Profile>(index);
  }
  if (equals_normalized(name, "default")) return std::nullopt;
  throw InputError(
      fmt::format("there is no profile {}: use one of: default {}", quote_text(name), fmt::join(kProfileNames, " ")));
}

std::string_view to_string(ProfileSelection profile) {
  return profile ? kProfileNames[static_cast<std::size_t>(*profile)] : "default";
}

TargetClass get_target_class(const TargetInfo& target_info) {
  if (target_info.is_gpu()) return TargetClass::gpu;
  return target_info.is_blas_only ? TargetClass::blas : TargetClass::naive;
}

ProblemSizeLimits get_size_limits(Profile profile, TargetClass target_class) {
  const auto index = static_cast<std::size_t>(target_class);
  return {power_of_two(get_profile_config(profile).log_work[index]),
          1LL << get_profile_config(profile).log_elements[index]};
}

bool fits(const Call& call, Profile profile, TargetClass target_class) {
  const ProblemSizeLimits limits = get_size_limits(profile, target_class);
  const ProblemSize size = get_problem_size(call);
  const std::int64_t max_matrix_elements =
      std::max({saturating_multiply(size.rows, size.columns), saturating_multiply(size.rows, size.depth),
                saturating_multiply(size.depth, size.columns), std::int64_t{1}});
  const std::int64_t max_dimension = std::max({call.m, call.n, call.k, call.m2, call.n2, call.k2});
  if (profile == Profile::small && (max_dimension > kMaxSmallDimension || call.batch > 64)) return false;
  if (profile == Profile::medium && max_dimension > 8192) return false;
  // The host writes pointer arrays one batch element at a time.
  if (uses_pointer_arrays(call) && call.batch * call.groups > (1 << 18)) return false;
  // A GPU computes full tiles, even if the output covers only part of them.
  const std::int64_t tile =
      saturating_multiply(round_up(size.rows, 64), round_up(size.columns, is_gemv(call.op) ? 4 : 64));
  const std::int64_t tiled_work = saturating_multiply(saturating_multiply(tile, round_up(size.depth, 8)), size.batch);
  if (tiled_work * info(call.type).components > (1LL << (profile == Profile::giant ? 43 : 41))) return false;
  // On a CPU gemmfuzz itself loops over a batch, and the largest few cases would take most of the time.
  const bool is_cpu_bound = target_class != TargetClass::gpu && profile != Profile::giant;
  if (is_cpu_bound && (call.batch > (1 << 18) || largest_operand_bytes(call) * ceil_div(call.groups, 2) > 80 * kMiB))
    return false;
  return count_multiply_adds(call) <= limits.work &&
         saturating_multiply(max_matrix_elements, std::max<std::int64_t>(size.batch, 1)) <= limits.elements &&
         (profile == Profile::giant || !is_giant(call));
}

Profile classify_profile(const Call& call, TargetClass target_class) {
  if (get_violated_rule(call) != ArgumentRule::none) return Profile::invalid;
  for (const Profile profile : {Profile::small, Profile::medium}) {
    if (fits(call, profile, target_class)) return profile;
  }
  return is_giant(call) ? Profile::giant : Profile::skinny;
}

double share_of_time(Profile profile, TargetClass target_class) {
  return is_possible(profile, target_class) ? get_profile_config(profile).time_fraction : 0;
}
double share_of_cases(Profile profile, TargetClass target_class) {
  return is_possible(profile, target_class) ? get_profile_config(profile).case_fraction : 0;
}

}  // namespace gemmfuzz
