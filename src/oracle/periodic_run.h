#pragma once

// Classes are periodic, so most of a large region repeats a short pattern and can be filled and compared as bytes.

#include <functional>

#include "oracle/buffer_region.h"

namespace gemmfuzz {

/// Consecutive elements of a region in memory order: a pattern, then repeats with the same length and classes.
struct PeriodicRun {
  static constexpr std::int32_t kWidest = 16;

  std::int64_t first = 0;
  std::int64_t length = 0;    ///< Element count of the pattern.
  std::int64_t repeats = 1;   ///< Repeat count, including the pattern itself.
  std::int64_t distance = 0;  ///< In bytes, from each repeat to the next.
  std::int64_t adjacent = 0;  ///< The pattern consists of contiguous segments of this many elements.
  std::int32_t width = 0;     ///< Size in bytes of the widest word that can access every segment of every repeat.
};

struct PeriodicRunLimits {
  std::int64_t min_pattern_length;
  std::int64_t target_repeat_count;  ///< Patterns are lengthened to give about this many repeats.
};

/// Calls `visit` for each run of a partition of the elements of `region`.
void for_each_run(const BufferRegion& region, PeriodicRunLimits limits,
                  const std::function<void(const PeriodicRun&)>& visit);

}  // namespace gemmfuzz
