#pragma once

#include <array>
#include <cstdint>

#include "model/verdict.h"
#include "results/profile.h"

namespace gemmfuzz {

struct CaseCounts {
  std::int64_t checked = 0, unsupported = 0, skipped = 0;
  std::int64_t weak = 0;        ///< Number of checked cases whose pass was vacuous.
  std::int64_t suppressed = 0;  ///< Number of skipped cases that were suppressed.

  void count(const Verdict& verdict);
  CaseCounts& operator+=(const CaseCounts& other);
  [[nodiscard]] bool is_empty() const { return checked + unsupported + skipped == 0; }
};

constexpr bool is_checked(VerdictKind kind) { return kind == VerdictKind::pass || is_failure(kind); }

/// The case counts of a run. It is trivially copyable, so that it can be stored in shared memory.
struct RunStatistics {
  static constexpr std::size_t kSizeBucketCount = 34;
  static constexpr std::size_t kErrorRatioBucketCount = 10;

  std::array<std::array<CaseCounts, kNumberTypeCount>, kOpCount> by_operation{};
  std::array<CaseCounts, kProfileCount> by_profile{};
  std::array<std::int64_t, kSizeBucketCount> by_size{};  ///< Checked cases, by bit width of the largest dimension.
  /// Passing cases with a rounding error, by error-to-tolerance ratio in tenths.
  std::array<std::int64_t, kErrorRatioBucketCount> error_ratio_histogram{};
  double work = 0;  ///< Multiply-adds checked.

  void count(const TestCase& calls, const Verdict& verdict, Profile profile);
  RunStatistics& operator+=(const RunStatistics& other);
  [[nodiscard]] CaseCounts total() const;
};

}  // namespace gemmfuzz
