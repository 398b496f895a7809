#pragma once

#include <memory>
#include <vector>

#include "checker/memory_pool.h"
#include "target/target.h"

namespace gemmfuzz {

struct TimingResult {
  std::vector<double> samples;  ///< Seconds for the case, each the mean of a few runs. Empty if it could not be timed.
  double host_seconds = 0;      ///< Time that the calling thread spends on the case.
  std::string error_message;
};

/// Times one case that has passed its check. Its operands hold noise, and each run takes the next of enough copies to
/// overflow the cache.
class CaseTimer {
 public:
  /// Throws OutOfMemory.
  CaseTimer(Target& target, ExecutionContext& context, MemoryPool& pool, const TestCase& calls);

  /// Times at least `runs` runs, in enough samples to estimate the variance.
  TimingResult measure(std::int64_t runs);

 private:
  double sample(std::int64_t runs);

  ExecutionContext* context_;
  bool is_asynchronous_;
  std::unique_ptr<GuardedBuffer> memory_;
  std::vector<PreparedLaunch> launches_;
  std::vector<OperandPointers> operands_;  ///< Ordered by copy, then by call.
  std::size_t next_ = 0;
  double seconds_ = 0, host_seconds_ = 0;
};

/// Returns the bytes read and written per second by a large copy. Throws OutOfMemory.
double measure_bandwidth(Target& target, ExecutionContext& context, MemoryPool& pool);

double compute_median(std::vector<double> values);

}  // namespace gemmfuzz
