#pragma once

#include <array>
#include <atomic>

#include "checker/stage_profiler.h"
#include "executor/thread_record.h"
#include "fuzz/feedback/coverage_map.h"
#include "fuzz/worker/completion_map.h"
#include "results/run_statistics.h"

namespace gemmfuzz {

inline constexpr std::size_t kMaxFindingCount = 4000;

/// The state that a campaign's supervisor and workers share. It is zero-initialized and outlives every worker.
struct SharedCampaignState {
  struct alignas(64) ThreadState {
    std::atomic<bool> is_working;
    std::atomic<Profile> profile;
    RunStatistics statistics;
    StageSeconds stage_seconds;  ///< Covers only the current worker.
  };

  /// Threads run only while their configuration has this epoch, so incrementing it pauses them.
  std::atomic<std::int64_t> epoch;
  std::atomic<Profile> profile;  ///< The profile of the current time slice in a guided run.
  std::atomic<std::int64_t> next_case_index;
  std::atomic<std::int64_t> reserved_case_count;    ///< Cases checked or in flight.
  std::atomic<std::int64_t> external_memory_bytes;  ///< Host memory of the workers that do not fuzz.
  /// By profile: the number of cases generated since one was last checked.
  std::array<std::atomic<std::int64_t>, kProfileCount> consecutive_unchecked_counts;
  std::array<std::atomic<std::int64_t>, kMaxFindingCount> hits;
  /// By finding: a thread has sent a case from its suppressed region, and the supervisor has not checked it yet.
  std::array<std::atomic<bool>, kMaxFindingCount> has_pending_sample;
  std::array<ThreadState, kMaxThreadCount> threads;
  CompletionMap completed;
  CoverageMap coverage;
};

}  // namespace gemmfuzz
