#include "fuzz/campaign/profile_scheduler.h"

#include <functional>
#include <span>
#include <utility>

namespace gemmfuzz {
namespace {

constexpr double kTimeSliceSeconds = 0.1;
constexpr std::int64_t kMaxConsecutiveUnchecked = 4000;
constexpr auto kInvalid = static_cast<std::size_t>(Profile::invalid);

/// There are few argument rules, so a few thousand low-cost cases violate them all. Until then the invalid profile gets
/// every other time slice.
bool has_few_invalid_cases(const SharedCampaignState& state, std::size_t thread_count) {
  constexpr std::int64_t kMinInvalidCaseCount = 4000;
  std::int64_t checked = 0;
  for (const auto& thread : std::span(state.threads).first(thread_count))
    checked += thread.statistics.by_profile[kInvalid].checked;
  return checked < kMinInvalidCaseCount;
}

}  // namespace

ProfileScheduler::ProfileScheduler(ProfileSelection selection, TargetClass target_class) {
  for (std::size_t index = 0; index < kProfileCount; ++index) {
    const auto profile = static_cast<Profile>(index);
    if (!selection || selection == profile) time_fractions_[index] = share_of_time(profile, target_class);
  }
}

bool ProfileScheduler::is_schedulable(const SharedCampaignState& state, std::size_t profile) const {
  return time_fractions_[profile] > 0 && state.consecutive_unchecked_counts[profile] <= kMaxConsecutiveUnchecked;
}

std::optional<Profile> ProfileScheduler::select_next_profile(const SharedCampaignState& state) const {
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < kProfileCount; ++index) {
    if (!is_schedulable(state, index)) continue;
    if (!best || used_seconds_[index] / time_fractions_[index] < used_seconds_[*best] / time_fractions_[*best])
      best = index;
  }
  return best ? std::optional(static_cast<Profile>(*best)) : std::nullopt;
}

void ProfileScheduler::advance(SharedCampaignState& state, std::size_t thread_count, double time) {
  // A longer interval means that the threads were paused.
  const double seconds = std::min(time - std::exchange(last_time_, time), kTimeSliceSeconds);
  std::optional<Profile> most_expensive;
  for (const SharedCampaignState::ThreadState& thread : std::span(state.threads).first(thread_count)) {
    const Profile profile = thread.profile;
    if (thread.is_working && (!most_expensive || cost_rank(profile) > cost_rank(*most_expensive)))
      most_expensive = profile;
  }
  if (most_expensive) {
    used_seconds_[static_cast<std::size_t>(*most_expensive)] += seconds;
    remaining_slice_seconds_ -= seconds;
  }
  if (remaining_slice_seconds_ > 0) return;
  remaining_slice_seconds_ = kTimeSliceSeconds;
  const bool is_invalid_due = state.profile != Profile::invalid && is_schedulable(state, kInvalid) &&
                              has_few_invalid_cases(state, thread_count);
  state.profile = is_invalid_due ? Profile::invalid : select_next_profile(state).value_or(state.profile);
}

bool ProfileScheduler::is_exhausted(const SharedCampaignState& state) const {
  // An unguided run takes long to exhaust a rare profile, so the sum over all profiles also counts.
  const auto& consecutive_unchecked_counts = state.consecutive_unchecked_counts;
  return !select_next_profile(state) || std::ranges::fold_left(consecutive_unchecked_counts, std::int64_t{0},
                                                               std::plus()) > 200 * kMaxConsecutiveUnchecked;
}

}  // namespace gemmfuzz
