#pragma once

#include "bench/self/throughput.h"
#include "executor/worker_runtime.h"

namespace gemmfuzz {

/// Measures the baselines for gemmfuzz's own throughput. Each measurement uses a new worker, which has loaded no kernel
/// yet, and throws EnvironmentError if that worker exits.
class BaselineRunner {
 public:
  BaselineRunner(WorkerConfig config, int thread_count);

  [[nodiscard]] Throughput measure_unchecked(const std::string& call_log) const;
  [[nodiscard]] Throughput measure_dense(const std::string& call_log, double seconds) const;
  [[nodiscard]] FillVerifyTiming measure_fill_verify(const Call& call) const;

 private:
  [[nodiscard]] Json send_request(const Json& request) const;

  WorkerConfig config_;
};

/// The worker role that serves one BaselineRunner request.
void run_baseline_worker(WorkerRuntime& worker);

}  // namespace gemmfuzz
