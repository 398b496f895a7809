#include "oracle/periodic_run.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "oracle/classes.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr std::int64_t kMinRepeats = 3;
/// An index that holds this many minimum-length patterns is partitioned separately.
constexpr std::int64_t kPatternsInLargeIndex = 8;
/// With fewer repeats than this, partitioning each large index leaves less to visit element by element.
constexpr std::int64_t kMinRepeatsOfLargeIndices = 16;

/// Returns the singleton indices in memory order, followed by the size of `axis`.
std::array<std::int64_t, ClassMap::kMostSingles + 1> get_breakpoints(const RegionAxis& axis) {
  std::array<std::int64_t, ClassMap::kMostSingles + 1> breaks{};
  breaks.back() = axis.size;
  std::ranges::transform(axis.map.singles, breaks.begin(), [&](std::int64_t single) {
    return single < 0 || single >= axis.size ? axis.size : axis.reversed ? axis.size - 1 - single : single;
  });
  std::ranges::sort(breaks);
  return breaks;
}

class RunPartitioner {
 public:
  RunPartitioner(const BufferRegion& region, PeriodicRunLimits limits,
                 const std::function<void(const PeriodicRun&)>& visit)
      : region_(&region), limits_(limits), visit_(&visit), axes_{region.inner, region.middle, region.outer} {
    axes_[0].stride = 1;
    for (std::size_t level = 1; level < axes_.size(); ++level)
      elements_[level] = elements_[level - 1] * axes_[level - 1].size;
  }

  // NOLINTBEGIN(misc-no-recursion): three levels deep.
  /// Partitions axis `level`, starting at element `first`.
  void partition_axis(std::size_t level, std::int64_t first) const {
    const std::int64_t elements_per_index = elements_[level];
    // Patterns start and end on multiples of `step`, so that they can be accessed in wide words.
    const std::int64_t step = PeriodicRun::kWidest / get_alignment(stride_bytes(level), PeriodicRun::kWidest);
    const std::int64_t unit = round_up(ceil_div(limits_.min_pattern_length, elements_per_index),
                                       std::lcm(get_cycle_length(axes_[level].map), step));
    const std::int64_t min_repeat_count = has_large_indices(level) ? kMinRepeatsOfLargeIndices : kMinRepeats;

    std::int64_t done = 0;
    std::int64_t last_break = -1;
    for (const std::int64_t end : get_breakpoints(axes_[level])) {
      for (std::int64_t start = round_up(last_break + 1, step); end - start >= min_repeat_count * unit; start = done) {
        partition_each_index(level, first + done * elements_per_index, start - done);
        const std::int64_t length = std::max(unit, round_down((end - start) / limits_.target_repeat_count, unit));
        const std::int64_t repeats = (end - start) / length;
        (*visit_)(make_run(level, first + start * elements_per_index, length, repeats));
        done = start + repeats * length;
      }
      last_break = end;
    }
    partition_each_index(level, first + done * elements_per_index, axes_[level].size - done);
  }

 private:
  void partition_each_index(std::size_t level, std::int64_t first, std::int64_t indices) const {
    if (has_large_indices(level)) {
      for (std::int64_t index = 0; index < indices; ++index)
        partition_axis(level - 1, first + index * elements_[level]);
    } else if (indices > 0) {
      (*visit_)({first, indices * elements_[level]});
    }
  }
  // NOLINTEND(misc-no-recursion)

  [[nodiscard]] bool has_large_indices(std::size_t level) const {
    return level > 0 && elements_[level] >= kPatternsInLargeIndex * limits_.min_pattern_length;
  }
  [[nodiscard]] std::int64_t stride_bytes(std::size_t level) const {
    return axes_[level].stride * region_->element_bytes();
  }

  [[nodiscard]] PeriodicRun make_run(std::size_t level, std::int64_t first, std::int64_t indices,
                                     std::int64_t repeats) const {
    PeriodicRun run{first, indices * elements_[level], repeats, indices * stride_bytes(level), 1};
    auto offsets = std::bit_cast<std::int64_t>(region_->get_address(first)) | run.distance;
    for (std::size_t inner = 0; inner <= level; ++inner) {
      const std::int64_t size = inner == level ? indices : axes_[inner].size;
      if (run.adjacent == elements_[inner] && axes_[inner].stride == run.adjacent) {
        run.adjacent *= size;
      } else if (size > 1) {
        offsets |= stride_bytes(inner);
      }
    }
    run.width = static_cast<std::int32_t>(
        get_alignment(offsets | run.adjacent * region_->element_bytes(), PeriodicRun::kWidest));
    return run;
  }

  const BufferRegion* region_;
  PeriodicRunLimits limits_;
  const std::function<void(const PeriodicRun&)>* visit_;
  std::array<RegionAxis, 3> axes_;
  std::array<std::int64_t, 3> elements_{1};  ///< Element count of one index of each axis.
};

}  // namespace

void for_each_run(const BufferRegion& region, PeriodicRunLimits limits,
                  const std::function<void(const PeriodicRun&)>& visit) {
  const std::int64_t count = region.element_count();
  if (count == 0) return;
  if (region.has_canaries || count < kMinRepeats * limits.min_pattern_length) return visit({0, count});
  RunPartitioner(region, limits, visit).partition_axis(2, 0);
}

}  // namespace gemmfuzz
