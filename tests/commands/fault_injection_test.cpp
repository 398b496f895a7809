#include <fmt/format.h>

#include <set>

#include "backends/fault_injection/fault_injection_target.h"
#include "findings/corpus_entry.h"
#include "harness.h"
#include "model/rules.h"

namespace gemmfuzz {
namespace {

class FaultInjectionTest : public CliTest, public ::testing::WithParamInterface<std::size_t> {};

/// The smallest exponent that triggers a fault depends on the values that the seed gives.
std::string normalize_exponents(std::string_view line) {
  TestCase calls = parse_case(line);
  for (std::int64_t* exponent : {&calls[0].exponent_a, &calls[0].row_exponent}) {
    if (*exponent == 0) continue;
    *exponent = 1;
    calls[0].seed = 0;
  }
  return print(calls);
}

// Limits are counts of cases, so that a slow machine does not fail the test.
TEST_P(FaultInjectionTest, IsFoundWithoutCorpusAndShrunkToMinimum) {
  const FaultDefinition& fault = faults()[GetParam()];
  const bool is_cblas_compatible = find_cblas_incompatibility(parse_call_line(fault.smallest)).empty();
  const std::string target =
      fmt::format("{} --plant {} --timeout 1s --json", is_cblas_compatible ? netlib() : " --target naive", fault.name);
  // A fault that depends on values has several local minima, and a guided run's first failure depends on timing.
  const std::string_view minimum = fault.smallest;
  const std::string generation =
      minimum.contains(" exp") || minimum.contains(" zeros=") ? " --no-guidance --profile small" : "";
  const ProcessResult run =
      gemmfuzz("fuzz --no-replay --cases 400000 --max-findings 1 --seed 1 --jobs 1" + generation + target);
  ASSERT_EQ(run.status, 1) << run.err;
  ASSERT_THAT(run.each("findings", "case"), SizeIs(1));
  EXPECT_EQ(normalize_exponents(run.each("findings", "case")[0]), normalize_exponents(fault.smallest));
  EXPECT_THAT(run.each("findings", "kind"), ElementsAre(to_string(fault.kind)));
  EXPECT_THAT(list_entries("gemmfuzz-corpus"), SizeIs(1));
  EXPECT_THAT(gemmfuzz("replay gemmfuzz-corpus" + target).each("results", "standing"), ElementsAre("reproduced"));
}

INSTANTIATE_TEST_SUITE_P(Each, FaultInjectionTest, ::testing::Range<std::size_t>(0, faults().size()),
                         [](const auto& fault) { return std::string(faults()[fault.param].name); });

TEST_F(CliTest, SelftestDetectsEveryFault) {
  std::set<std::string> detected_faults;
  for (const std::string& target : {netlib(), std::string("--target naive")}) {
    const ProcessResult run = gemmfuzz("selftest --json --seed 1 " + target);
    EXPECT_EQ(run.status, 0) << run.out;
    const Json result = run.json();
    for (const Json& fault : result["faults"]) {
      if (fault["outcome"] == "caught") detected_faults.insert(fault["name"].get<std::string>());
    }
  }
  EXPECT_THAT(detected_faults, SizeIs(faults().size()));
}

TEST_F(CliTest, FuzzReportsNoFindingOnNetlib) {
  const ProcessResult run = on_netlib("fuzz --cases 20000 --seed 2 --no-known --json");
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_EQ(run.json()["cases"], 20000);
  EXPECT_THAT(run.each("replayed", "standing"), AllOf(SizeIs(::testing::Ge(6U)), ::testing::Each("passes")));
}

TEST_F(CliTest, TwoBugsInOneOperationAreTwoFindings) {
  const ProcessResult run = on_netlib(
      "fuzz --profile small --cases 8000 --seed 3 --json --plant lost_last_term --plant 'lost_first_term: op=gemm "
      "transb=T n%16=5' --plant crash");
  EXPECT_THAT(run.each("findings", "case"),
              UnorderedElementsAre("gemm type=f32 m=3 n=1 k=33", "gemm type=f32 transb=T m=1 n=5 k=1",
                                   "gemm type=f32 m=1 n=12 k=2"));
  EXPECT_EQ(run.json()["cases"], 8000);
}

TEST_F(CliTest, ShrinkEscapesLocalMinima) {
  for (const auto& [fault, line] : {
           std::pair{"wrong_bias_gradient", "lt type=e4m3 m=32 n=3 k=48 epilogue=bgrada"},
           {"unwritten_amax", "lt type=e4m3 m=16 n=4 k=16 scaling=vec128 amax=1"},
           {"under_read", "gemm m=1 n=1 k=252 lda=65"},
           {"stale_state", "gemv m=5 n=3 alpha=-1; gemm m=20 n=2 k=2"},
           {"stale_state", "gemm m=3 n=3 k=3 ldc=1073741824 alpha=-1; gemm m=20 n=2 k=2"},
       }) {
    const ProcessResult run = gemmfuzz(fmt::format("shrink '{}' --plant {} --target naive --json", line, fault));
    EXPECT_THAT(run.each("findings", "case"), ElementsAre(parse_fault_spec(fault).fault->smallest));
  }
}

TEST_F(CliTest, FlakyFailureIsStoredWithItsRate) {
  const ProcessResult run = on_netlib(
      "shrink 'gemm m=9 n=9 k=90; gemm m=9 n=9 k=90; gemm m=9 n=9 k=90; gemm k=90; gemm k=90; gemm k=90' --plant "
      "flaky_term --json");
  ASSERT_EQ(run.status, 1);
  const CorpusEntry entry = read_entry(run.each("findings", "entry").front());
  EXPECT_NEAR(static_cast<double>(entry.repeats) / static_cast<double>(entry.runs), 0.33, 0.15);
}

}  // namespace
}  // namespace gemmfuzz
