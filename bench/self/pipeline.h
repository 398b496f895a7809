#pragma once

#include "checker/stage_profiler.h"
#include "executor/worker_executor.h"
#include "fuzz/campaign/campaign.h"
#include "support/errors.h"

namespace gemmfuzz {

/// A call terminated the fuzz worker. The message names the call.
struct WorkerCrashError : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

struct PipelineThroughput {
  double seconds = 0;
  RunStatistics statistics;
  std::int64_t kernels = 0;
  StageSeconds stage_seconds{};  ///< Summed over all threads.
};

/// Runs the fuzzing threads for `options.limits.seconds`, and logs the calls that pass. Failures are counted but not
/// analyzed, and calls of fatal or state-corrupting known issues are suppressed. Throws WorkerCrashError or
/// EnvironmentError if the worker exits.
PipelineThroughput run_pipeline(const CampaignOptions& options, WorkerExecutor& executor, const std::string& call_log);

struct RecoveryTiming {
  double stopped_seconds = 0;  ///< From the fault until every thread has checked another case.
  double lost_seconds = 0;     ///< The cases lost, as time at the earlier rate. It includes the new worker's warm-up.
};

/// Injects a fault that terminates the worker during the small profile. Throws WorkerCrashError or EnvironmentError.
RecoveryTiming time_recovery(CampaignOptions options, WorkerExecutor& executor);

}  // namespace gemmfuzz
