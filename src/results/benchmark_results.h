#pragma once

#include <string>

#include "model/call.h"

namespace gemmfuzz {

/// A call that is much slower than one that does all of its work, and perhaps more.
struct PerformanceCliff {
  Call slow, fast;
  double slow_seconds = 0, fast_seconds = 0;
  std::string mitigation;
};

/// The timings of one case on two libraries.
struct TimingComparison {
  std::string name;
  double old_seconds = 0, new_seconds = 0;  ///< 0 if the measurement failed.
  double chance = 1;                        ///< The p-value of the slowdown.
  bool is_slowdown = false;
  std::string error_message;  ///< The reason that the new library has no timing.
};

}  // namespace gemmfuzz
