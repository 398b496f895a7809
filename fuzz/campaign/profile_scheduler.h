#pragma once

#include <array>
#include <optional>

#include "fuzz/worker/campaign_state.h"

namespace gemmfuzz {

/// Divides a guided campaign's time among the profiles. All threads use one profile at a time, since on a shared GPU
/// the time of small cases could not be separated from the time that they wait for a large one.
class ProfileScheduler {
 public:
  ProfileScheduler(ProfileSelection selection, TargetClass target_class);

  /// Charges the time since the last call to the most expensive profile that a thread is running, and selects the next
  /// profile when the time slice expires.
  void advance(SharedCampaignState& state, std::size_t thread_count, double time);
  /// Returns whether no profile yields cases that can be checked.
  [[nodiscard]] bool is_exhausted(const SharedCampaignState& state) const;

 private:
  [[nodiscard]] bool is_schedulable(const SharedCampaignState& state, std::size_t profile) const;
  [[nodiscard]] std::optional<Profile> select_next_profile(const SharedCampaignState& state) const;

  std::array<double, kProfileCount> time_fractions_{}, used_seconds_{};
  double remaining_slice_seconds_ = 0, last_time_ = 0;
};

}  // namespace gemmfuzz
