#include "bench/cliffs.h"
#include "bench/regressions.h"
#include "harness.h"

namespace gemmfuzz {
namespace {

Json make_bench_result(double microseconds, double relative_stddev) {
  return {{"benchmarks",
           {{{"name", "square/gemm m=8/manual_time"},
             {"real_time", microseconds},
             {"time_unit", "us"},
             {"spread", relative_stddev},
             {"samples", 30}}}}};
}

TEST(Slowdowns, RequireSignificanceAndThreshold) {
  const auto is_flagged = [](double microseconds, double relative_stddev) {
    return compare_speed(make_bench_result(100, relative_stddev), make_bench_result(microseconds, relative_stddev),
                         kDefaultThreshold)
        .at(0)
        .is_slowdown;
  };
  EXPECT_TRUE(is_flagged(110, 0.01));
  EXPECT_FALSE(is_flagged(110, 0.3));
  EXPECT_FALSE(is_flagged(103, 0.0001));
  EXPECT_FALSE(is_flagged(80, 0.01));
}

TEST(Slowdowns, MustExceedVariationAcrossCases) {
  const auto count_slowdowns = [](const std::vector<double>& microseconds) {
    std::array<Json, 2> results;
    for (std::size_t index = 0; index < microseconds.size(); ++index) {
      for (std::size_t version = 0; version < 2; ++version) {
        Json run = make_bench_result(version == 0 ? 100 : microseconds[index], 0.001)["benchmarks"][0];
        run["name"] = "gemm m=" + std::to_string(index + 1) + "/manual_time";
        results[version]["benchmarks"].push_back(run);
      }
    }
    return std::ranges::count_if(compare_speed(results[0], results[1], kDefaultThreshold),
                                 &TimingComparison::is_slowdown);
  };
  EXPECT_EQ(count_slowdowns({85, 90, 94, 98, 102, 106, 110, 115}), 0);
  EXPECT_EQ(count_slowdowns({99.8, 99.9, 100, 100, 100.1, 100.2, 110, 115}), 2);
  EXPECT_EQ(count_slowdowns({109.7, 109.8, 109.9, 110, 110, 110.1, 110.2, 110.3}), 8);
}

TEST(Cliffs, AreShrunkAndReportMinimalPadding) {
  const TimingFunction timer = [](const Call& call) {
    return (1e6 + static_cast<double>(call.m * call.n * call.k)) * (call.k % 8 != 0 && call.m >= 128 ? 4 : 1);
  };
  const PerformanceCliff cliff =
      find_padding_cliff(parse_call_line("gemm m=4097 n=4097 k=4097"), timer).value_or(PerformanceCliff());
  EXPECT_EQ(cliff.mitigation, "pad k to a multiple of 8");
  EXPECT_EQ(print(cliff.slow), "gemm type=f32 m=129 n=65 k=65");
  EXPECT_FALSE(find_padding_cliff(parse_call_line("gemm m=4097 n=4097 k=4096"), timer));
}

TEST(Cliffs, IncludeFasterHeuristicCandidate) {
  const PerformanceCliff cliff = find_better_candidate(parse_call_line("lt"), [](const Call& call) {
                                   return call.heuristic == 3 ? 1.0 : 2.0;
                                 }).value_or(PerformanceCliff());
  EXPECT_EQ(cliff.fast.heuristic, 3);
  EXPECT_EQ(cliff.slow_seconds / cliff.fast_seconds, 2);
}

}  // namespace
}  // namespace gemmfuzz
