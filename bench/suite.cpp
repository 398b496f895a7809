#include "bench/suite.h"

#include <benchmark/benchmark.h>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <cmath>

#include "bench/google_benchmark.h"
#include "findings/kernel_name.h"

namespace gemmfuzz {
namespace {

void set_counters(benchmark::State& state, BenchmarkRunner& runner, const TestCase& calls, const TimingResult& timing,
                  double peak) {
  const double seconds = compute_median(timing.samples);
  const double operations = count_operations(calls);
  const double bytes = count_bytes(calls);
  const Verdict& verdict = runner.get_verdict(calls);
  state.counters = {
      {"TFLOP/s", 1e-12 * operations / seconds},
      {"GB/s", 1e-9 * bytes / seconds},
      {"roofline", std::max(peak > 0 ? operations / peak : 0, bytes / runner.bandwidth()) / seconds},
      {"peak_TFLOP/s", 1e-12 * peak},
      {"spread", std::sqrt(boost::math::statistics::sample_variance(timing.samples)) / seconds},
      {"samples", static_cast<double>(timing.samples.size())},
      {"host_us", 1e6 * timing.host_seconds},
      {"error_of_bound", verdict.max_error_ratio},
  };
  constexpr std::size_t kMaxLabel = 100;
  if (!verdict.kernels.empty()) state.SetLabel(demangle(verdict.kernels).front().substr(0, kMaxLabel));
}

void run_case(benchmark::State& state, BenchmarkRunner& runner, const TestCase& calls, bool& has_new_failure) {
  const std::optional<SkipReason> skip_reason = runner.find_skip_reason(calls);
  has_new_failure |= skip_reason && skip_reason->is_new_failure;
  const double peak = skip_reason ? 0 : runner.get_peak_rate(calls.back());
  const TimingResult timing = runner.time(calls, state.max_iterations);
  if (timing.samples.empty()) return state.SkipWithError(timing.error_message.c_str());
  // The worker has already timed the runs. Each iteration is given the median, so that the median is reported.
  while (state.KeepRunningBatch(state.max_iterations))
    state.SetIterationTime(compute_median(timing.samples) * static_cast<double>(state.max_iterations));
  set_counters(state, runner, calls, timing, peak);
}

}  // namespace

SuiteResult run_suite(BenchmarkRunner& runner, const std::vector<BenchmarkCase>& cases, std::vector<std::string> flags,
                      bool is_quiet) {
  SuiteResult result{.is_listing = apply_benchmark_flags(std::move(flags))};
  for (const BenchmarkCase& benchmark_case : cases) {
    const std::string name = to_string(benchmark_case);
    const auto body = [&](benchmark::State& state) {
      run_case(state, runner, benchmark_case.calls, result.has_new_failure);
    };
    benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Unit(benchmark::kMicrosecond);
  }
  if (result.is_listing) return benchmark::RunSpecifiedBenchmarks(), result;

  result.results = run_benchmarks(runner.target_info(), runner.bandwidth(), is_quiet);
  return result;
}

}  // namespace gemmfuzz
