#include "bench/self/self_suite.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <future>
#include <numeric>

#include "bench/google_benchmark.h"
#include "bench/self/baseline_runner.h"
#include "bench/self/pipeline.h"
#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "support/errors.h"

namespace gemmfuzz {
namespace {

/// Sets the counters and returns the seconds to report.
using Measurement = std::function<double(benchmark::UserCounters&)>;

void add_measurement(SuiteResult& result, const std::string& name, const Measurement& measure) {
  const auto body = [measure, &result](benchmark::State& state) {
    try {
      while (state.KeepRunning()) state.SetIterationTime(measure(state.counters));
    } catch (const WorkerCrashError& error) {
      result.has_new_failure = true;
      state.SkipWithError(error.what());
    } catch (const EnvironmentError& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

double set_rates(benchmark::UserCounters& counters, const Throughput& throughput) {
  if (throughput.calls == 0) throw EnvironmentError("no call was made");
  counters["cases/s"] = static_cast<double>(throughput.calls) / throughput.seconds;
  counters["TFLOP/s"] = 2e-12 * throughput.multiply_add_count / throughput.seconds;
  return throughput.seconds;
}

/// The benchmarks of one profile: the pipeline generates the calls, and both baselines replay them.
class ProfileBenchmarks {
 public:
  ProfileBenchmarks(CampaignOptions options, std::string_view profile, WorkerExecutor& executor)
      : options_(std::move(options)),
        baseline_runner_(options_.worker, options_.thread_count),
        pipeline_(std::async(std::launch::deferred,
                             [this, &executor] { return run_pipeline(options_, executor, call_log()); })) {
    options_.plan.profile = profile;
  }

  double measure_checked(benchmark::UserCounters& counters) {
    const PipelineThroughput& throughput = pipeline_.get();
    const double total = std::reduce(throughput.stage_seconds.begin() + 1, throughput.stage_seconds.end());
    for (std::size_t stage = 1; stage < kStageNames.size(); ++stage)
      counters[fmt::format("in_{}", kStageNames[stage])] = throughput.stage_seconds[stage] / total;
    counters["kernels"] = static_cast<double>(throughput.kernels);
    return set_rates(counters, {throughput.seconds, throughput.statistics.total().checked, throughput.statistics.work});
  }

  double measure_unchecked(benchmark::UserCounters& counters) {
    const double checked_seconds = pipeline_.get().seconds;
    const Throughput throughput = baseline_runner_.measure_unchecked(call_log());
    counters["checked_share"] = throughput.seconds / checked_seconds;
    return set_rates(counters, throughput);
  }

  double measure_dense(benchmark::UserCounters& counters) {
    (void)pipeline_.get();
    const Throughput throughput = baseline_runner_.measure_dense(call_log(), options_.limits.seconds / 2);
    counters["wrong"] = static_cast<double>(throughput.mismatch_count);
    return set_rates(counters, throughput);
  }

 private:
  [[nodiscard]] std::string call_log() const { return directory_.path() / "calls"; }

  CampaignOptions options_;
  BaselineRunner baseline_runner_;
  TemporaryDirectory directory_;
  /// Runs once, on first use, so that a fault is not triggered again for each benchmark.
  std::shared_future<PipelineThroughput> pipeline_;
};

double measure_large_case(WorkerExecutor& executor, benchmark::UserCounters& counters) {
  const TestCase calls = parse_case(executor.target_info().is_gpu()       ? "gemm type=bf16 m=8192 n=8192 k=8192"
                                    : executor.target_info().is_blas_only ? "gemm m=1024 n=1024 k=1024"
                                                                          : "gemm m=64 n=64 k=64");
  std::vector<double> samples(15);
  for (double& sample : samples) {
    const Verdict verdict = executor.check(calls);
    if (verdict.kind != VerdictKind::pass) throw EnvironmentError(verdict.detail);
    sample = verdict.seconds;
  }
  const TimingResult unchecked = executor.time(calls, 1);
  if (unchecked.samples.empty()) throw EnvironmentError(unchecked.error_message);
  counters["bare_ms"] = 1e3 * compute_median(unchecked.samples);
  counters["times_bare"] = compute_median(samples) / compute_median(unchecked.samples);
  return compute_median(samples);
}

double measure_giant_case(WorkerExecutor& executor, double bandwidth, const char* line,
                          benchmark::UserCounters& counters) {
  const FillVerifyTiming timing = BaselineRunner(executor.setup(), 1).measure_fill_verify(parse_case(line).front());
  const double seconds = timing.fill_seconds + timing.verify_seconds;
  counters["fill_GB/s"] = 1e-9 * timing.bytes / timing.fill_seconds;
  counters["inspect_GB/s"] = 1e-9 * timing.bytes / timing.verify_seconds;
  counters["copy_share"] = 2 * timing.bytes / seconds / bandwidth;
  return seconds;
}

}  // namespace

SuiteResult run_self_suite(const CampaignOptions& options, std::vector<std::string> flags, bool is_quiet) {
  flags.insert(flags.begin(), "--benchmark_counters_tabular=false");
  SuiteResult result{.is_listing = apply_benchmark_flags(std::move(flags))};
  WorkerExecutor executor(options.worker);
  const double bandwidth = result.is_listing ? 0 : executor.bandwidth();
  for (const std::string_view profile : {"small", "medium"}) {
    const auto benchmarks = std::make_shared<ProfileBenchmarks>(options, profile, executor);
    add_measurement(result, fmt::format("{}/checked", profile),
                    std::bind_front(&ProfileBenchmarks::measure_checked, benchmarks));
    add_measurement(result, fmt::format("{}/bare", profile),
                    std::bind_front(&ProfileBenchmarks::measure_unchecked, benchmarks));
    add_measurement(result, fmt::format("{}/conventional", profile),
                    std::bind_front(&ProfileBenchmarks::measure_dense, benchmarks));
  }
  add_measurement(result, "recovery", [&](benchmark::UserCounters& counters) {
    const RecoveryTiming recovery = time_recovery(options, executor);
    counters["lost_s"] = recovery.lost_seconds;
    return recovery.stopped_seconds;
  });
  add_measurement(result, "large", std::bind_front(measure_large_case, std::ref(executor)));
  for (const auto& [name, line] : {std::pair{"aligned", "gemm m=32768 n=24576 k=16"},
                                   {"odd", "gemm m=30011 n=20011 k=7 ldc=30013 beta=1"},
                                   {"skinny", "gemv trans=T m=3 n=200000033"}}) {
    add_measurement(result, fmt::format("giant/{}", name),
                    std::bind_front(measure_giant_case, std::ref(executor), bandwidth, line));
  }
  if (result.is_listing) return benchmark::RunSpecifiedBenchmarks(), result;
  result.results = run_benchmarks(executor.target_info(), bandwidth, is_quiet);
  return result;
}

}  // namespace gemmfuzz
