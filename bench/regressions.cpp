#include "bench/regressions.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>

#include "support/errors.h"

namespace gemmfuzz {
namespace {

using boost::math::statistics::mean;
using boost::math::statistics::sample_variance;

/// The significance level of the whole comparison, which is divided by the case count.
constexpr double kSignificanceLevel = 0.01;

/// An estimate of the logarithm of a time.
struct LogTimeEstimate {
  double value, variance, degrees_of_freedom;
};

double compute_p_value(double excess, double variance, double degrees_of_freedom) {
  if (variance <= 0) return excess > 0 ? 0 : 1;
  return cdf(complement(boost::math::students_t(std::max(degrees_of_freedom, 1.0)), excess / std::sqrt(variance)));
}

LogTimeEstimate estimate_log_time(const std::vector<double>& logarithms) {
  const auto count = static_cast<double>(logarithms.size());
  return {mean(logarithms), sample_variance(logarithms) / count, count - 1};
}

LogTimeEstimate estimate_log_time(const TimingSamples& measured) {
  std::vector<double> logarithms(measured.seconds.size());
  std::ranges::transform(measured.seconds, logarithms.begin(), [](double seconds) { return std::log(seconds); });
  if (logarithms.size() >= 3) return estimate_log_time(logarithms);
  // Consecutive samples share their buffers and the GPU's clock, so only a few of them count as independent.
  constexpr double kMaxIndependent = 7;
  const double count = std::clamp(measured.samples, 2.0, kMaxIndependent);
  return {mean(logarithms), measured.spread * measured.spread / count, std::max(measured.samples, 2.0) - 1};
}

/// Estimates the run-to-run standard deviation of a log time. Most cases change equally or not at all, so it uses the
/// narrowest interval that holds half of `log_ratios`, which the other half cannot affect.
double estimate_robust_stddev(std::vector<double> log_ratios) {
  constexpr std::size_t kMinCases = 6;
  constexpr double kHalfWidthInDeviations = 1.349;
  if (log_ratios.size() < kMinCases) return 0;
  std::ranges::sort(log_ratios);
  const std::size_t half = (log_ratios.size() + 1) / 2;
  double narrowest = log_ratios.back() - log_ratios.front();
  for (std::size_t first = 0; first + half <= log_ratios.size(); ++first)
    narrowest = std::min(narrowest, log_ratios[first + half - 1] - log_ratios[first]);
  return narrowest / kHalfWidthInDeviations;
}

void classify_slowdown(TimingComparison& change, double threshold, std::size_t cases) {
  change.is_slowdown = change.old_seconds > 0 && change.new_seconds > (1 + threshold) * change.old_seconds &&
                       change.chance < kSignificanceLevel / static_cast<double>(cases);
}

TimingComparison time_interleaved(BenchmarkRunner& old_runner, BenchmarkRunner& new_runner,
                                  const BenchmarkCase& benchmark_case, int round_count) {
  TimingComparison change{to_string(benchmark_case)};
  std::array<std::vector<double>, 2> seconds;
  std::vector<double> ratios;
  for (int round = 0; round < round_count; ++round) {
    for (const int runner_index : {round % 2, 1 - round % 2}) {
      const TimingResult timing = (runner_index == 0 ? old_runner : new_runner).time(benchmark_case.calls);
      if (timing.samples.empty() && runner_index == 1) change.error_message = timing.error_message;
      if (timing.samples.empty()) return change.old_seconds = seconds[0].empty() ? 0 : seconds[0][0], change;
      seconds[static_cast<std::size_t>(runner_index)].push_back(compute_median(timing.samples));
    }
    ratios.push_back(std::log(seconds[1].back() / seconds[0].back()));
  }
  const LogTimeEstimate ratio = estimate_log_time(ratios);
  return {change.name, compute_median(seconds[0]), compute_median(seconds[1]),
          compute_p_value(ratio.value, ratio.variance, ratio.degrees_of_freedom)};
}

}  // namespace

std::map<std::string, TimingSamples> parse_measurements(const Json& results) {
  std::map<std::string, TimingSamples> found;
  try {
    for (const Json& run : results.at("benchmarks")) {
      if (run.value("run_type", "iteration") != "iteration") continue;
      TimingSamples& measured = found[registered_name(run.at("name"))];
      measured.error_message = run.value("error_message", "");
      if (!measured.error_message.empty()) continue;
      const double unit =
          std::map<std::string, double>{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}}.at(run.at("time_unit"));
      measured.seconds.push_back(unit * run.at("real_time").get<double>());
      measured.spread = run.at("spread");
      measured.samples = run.at("samples");
      if (!(measured.seconds.back() > 0)) throw InputError("a time is not positive");
    }
  } catch (const std::exception& error) {
    throw InputError(std::string("this is not a result of `gemmfuzz bench`: ") + error.what());
  }
  return found;
}

std::vector<TimingComparison> compare_speed(const Json& old_results, const Json& new_results, double threshold) {
  const std::map<std::string, TimingSamples> old_timings = parse_measurements(old_results);
  std::vector<TimingComparison> changes;
  std::vector<std::pair<std::size_t, LogTimeEstimate>> ratios;  // The first member is an index into `changes`.
  std::vector<double> log_ratios;
  for (const auto& [name, new_timing] : parse_measurements(new_results)) {
    const auto old_timing = old_timings.find(name);
    if (old_timing == old_timings.end() || old_timing->second.seconds.empty()) continue;
    changes.push_back({.name = name,
                       .old_seconds = compute_median(old_timing->second.seconds),
                       .error_message = new_timing.error_message});
    if (new_timing.seconds.empty()) continue;
    changes.back().new_seconds = compute_median(new_timing.seconds);
    const LogTimeEstimate before = estimate_log_time(old_timing->second);
    const LogTimeEstimate after = estimate_log_time(new_timing);
    log_ratios.push_back(after.value - before.value);
    ratios.emplace_back(changes.size() - 1,
                        LogTimeEstimate{log_ratios.back(), before.variance + after.variance,
                                        std::min(before.degrees_of_freedom, after.degrees_of_freedom)});
  }
  // Consecutive samples do not show run-to-run variation.
  const double run_stddev = estimate_robust_stddev(log_ratios);
  for (const auto& [index, ratio] : ratios) {
    const double run_to_run_p_value =
        compute_p_value(ratio.value, ratio.variance + run_stddev * run_stddev, static_cast<double>(ratios.size()) / 2);
    changes[index].chance = std::max(compute_p_value(ratio.value, ratio.variance, ratio.degrees_of_freedom),
                                     run_stddev > 0 ? run_to_run_p_value : 0);
    classify_slowdown(changes[index], threshold, changes.size());
  }
  return changes;
}

void retime_slowdowns(std::vector<TimingComparison>& changes, BenchmarkRunner& runner, double threshold) {
  constexpr int kRounds = 5;
  for (int round = 0; round < kRounds; ++round) {
    runner.restart_worker();
    for (TimingComparison& change : changes) {
      const double seconds = change.is_slowdown ? runner.seconds(parse_benchmark_case(change.name).calls) : 0;
      if (seconds == 0) continue;
      change.new_seconds = std::min(change.new_seconds, seconds);
      classify_slowdown(change, threshold, changes.size());
    }
  }
}

std::vector<TimingComparison> interleave(BenchmarkRunner& old_runner, BenchmarkRunner& new_runner,
                                         const std::vector<BenchmarkCase>& cases, double threshold) {
  constexpr int kScreeningRounds = 3;
  constexpr int kDecidingRounds = 12;
  std::vector<TimingComparison> changes(cases.size());
  std::ranges::transform(cases, changes.begin(), [&](const BenchmarkCase& benchmark_case) {
    return time_interleaved(old_runner, new_runner, benchmark_case, kScreeningRounds);
  });
  // Buffer addresses can make one worker consistently slower, so the deciding rounds use new workers.
  old_runner.restart_worker();
  new_runner.restart_worker();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (changes[index].new_seconds <= (1 + threshold / 2) * changes[index].old_seconds) continue;
    changes[index] = time_interleaved(old_runner, new_runner, cases[index], kDecidingRounds);
    classify_slowdown(changes[index], threshold, cases.size());
  }
  std::erase_if(changes, [](const TimingComparison& change) { return change.old_seconds == 0; });
  return changes;
}

}  // namespace gemmfuzz
