#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/call.h"
#include "model/target_info.h"

namespace gemmfuzz {

/// A family of cases of similar cost. A run selects one profile, or by default all.
enum class Profile : std::uint8_t { small, medium, skinny, giant, invalid };
inline constexpr std::array<std::string_view, 5> kProfileNames = {"small", "medium", "skinny", "giant", "invalid"};
inline constexpr std::size_t kProfileCount = kProfileNames.size();
/// Returns a higher rank for a profile whose cases delay other cases more.
constexpr int cost_rank(Profile profile) { return profile == Profile::invalid ? 0 : static_cast<int>(profile); }

inline constexpr std::int64_t kMaxSmallDimension = 256;

using ProfileSelection = std::optional<Profile>;

/// Throws InputError.
ProfileSelection parse_profile(std::string_view name);
std::string_view to_string(ProfileSelection profile);

/// The only target property that generators use, so that case i is the same on any GPU and library version.
enum class TargetClass : std::uint8_t { gpu, blas, naive };
TargetClass get_target_class(const TargetInfo& target_info);

struct ProblemSizeLimits {
  double work;            ///< Multiply-adds.
  std::int64_t elements;  ///< Elements of one operand, excluding padding.
};
ProblemSizeLimits get_size_limits(Profile profile, TargetClass target_class);

/// Returns whether `call` is within the size limits of `profile`.
bool fits(const Call& call, Profile profile, TargetClass target_class);

/// Returns the lowest-cost profile that could have generated `call`.
Profile classify_profile(const Call& call, TargetClass target_class);

/// These return the fraction of a default run for `profile`: of the time if guided, and otherwise of the cases.
double share_of_time(Profile profile, TargetClass target_class);
double share_of_cases(Profile profile, TargetClass target_class);

}  // namespace gemmfuzz
