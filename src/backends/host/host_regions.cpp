#include "backends/host/host_regions.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "oracle/periodic_run.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// One thread does all the work, so the shortest pattern is the fastest.
constexpr PeriodicRunLimits kHostLimits{256, kSaturationLimit};

/// The contiguous segments of a periodic run's pattern.
struct ContiguousSegments {
  ContiguousSegments(const BufferRegion& region, const PeriodicRun& run)
      : bytes(static_cast<std::size_t>(run.adjacent * region.element_bytes())) {
    for (std::int64_t index = 0; run.repeats > 1 && index < run.length; index += run.adjacent)
      starts.push_back(region.get_address(run.first + index));
  }

  std::size_t bytes;
  std::vector<std::byte*> starts;
};

}  // namespace

void fill_on_host(const BufferRegion& region, LookupTables tables) {
  for_each_run(region, kHostLimits, [&](const PeriodicRun& run) {
    fill(region, tables, run.first, run.first + run.length, 1);
    const ContiguousSegments parts(region, run);
    for (std::int64_t repeat = 1; repeat < run.repeats; ++repeat) {
      for (std::byte* const start : parts.starts) std::memcpy(start + repeat * run.distance, start, parts.bytes);
    }
  });
}

VerificationResult verify_on_host(const BufferRegion& region, LookupTables tables) {
  VerificationResult total;
  for_each_run(region, kHostLimits, [&](const PeriodicRun& run) {
    const VerificationResult pattern = verify(region, tables, run.first, run.first + run.length, 1);
    total.add(pattern);
    const ContiguousSegments parts(region, run);
    for (std::int64_t repeat = 1; repeat < run.repeats; ++repeat) {
      const auto is_copy = [&](const std::byte* start) {
        return std::memcmp(start + repeat * run.distance, start, parts.bytes) == 0;
      };
      const std::int64_t first = run.first + repeat * run.length;
      if (pattern.wrong == 0 && std::ranges::all_of(parts.starts, is_copy)) {
        total.changed += pattern.changed;
      } else {
        total.add(verify(region, tables, first, first + run.length, 1));
      }
    }
  });
  return total;
}

}  // namespace gemmfuzz
