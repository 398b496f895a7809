#include "model/timeout.h"

#include <algorithm>
#include <cmath>

#include "model/layout.h"

namespace gemmfuzz {

double default_base_seconds(const TargetInfo& target_info) { return target_info.is_gpu() ? 20 : 2; }

double seconds_for_work(std::span<const TestCase> cases, const TargetInfo& target_info) {
  const bool is_gpu = target_info.is_gpu();
  const double per_multiply_add = is_gpu ? 1e-10 : target_info.is_blas_only ? 2e-8 : 1e-6;
  const double per_element = is_gpu ? 1e-8 : 2e-7;
  const double per_batch_element = is_gpu ? 2e-6 : 1e-5;
  constexpr double kPerSerialStep = 2e-6;  // A single thread may iterate over all of k.
  double seconds = 0;
  for (const TestCase& calls : cases) {
    for (const Call& call : calls) {
      const ProblemSize size = get_problem_size(call);
      const auto real = [](std::int64_t count) { return std::max(static_cast<double>(count), 1.0); };
      const double elements = real(size.batch) * (real(size.rows) * real(size.columns) +
                                                  real(size.depth) * (real(size.rows) + real(size.columns)));
      seconds += count_multiply_adds(call) * per_multiply_add + elements * per_element +
                 real(size.batch) * per_batch_element + real(size.depth) * kPerSerialStep;
    }
  }
  return seconds;
}

}  // namespace gemmfuzz
