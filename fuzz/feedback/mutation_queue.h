#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>

#include "model/call.h"
#include "model/verdict.h"
#include "results/profile.h"

namespace gemmfuzz {

/// The kernels that this process has launched, and so has loaded. Any thread may use it.
class LoadedKernelSet {
 public:
  /// Returns whether any of the verdict's kernels is new.
  bool add(const Verdict& verdict);

 private:
  std::array<std::atomic<bool>, 1 << 20> seen_{};
};

/// The calls that one thread has yet to mutate. Loading a kernel blocks every thread for the time of about a hundred
/// low-cost cases, so the thread that loaded one also tests it on other remainders, scalars and data.
class MutationQueue {
 public:
  explicit MutationQueue(ProfileSelection selection) : selection_(selection) {}

  /// Queues only low-cost calls: small ones, and those with a small output and a large k. `is_first_load` is false if
  /// an earlier worker of the campaign has loaded the same kernels.
  void add(const Call& call, const Verdict& verdict, Profile profile, bool is_first_load);
  [[nodiscard]] bool has_pending(Profile profile) const { return !jobs_[static_cast<std::size_t>(profile)].empty(); }
  /// Returns the parent call for the next case of `profile`, if any is queued.
  std::optional<Call> take(Profile profile);

 private:
  struct MutationJob {
    Call call;
    std::size_t case_count;
  };
  ProfileSelection selection_;
  std::array<std::deque<MutationJob>, kProfileCount> jobs_;
};

}  // namespace gemmfuzz
