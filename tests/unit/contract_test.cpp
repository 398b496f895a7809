#include "model/contract.h"

#include "harness.h"
#include "model/known_hangs.h"

namespace gemmfuzz {
namespace {

ExpectedOutcome get_expected_outcome(const char* line, int compute_capability = 90) {
  return evaluate_contract(parse_call_line(line), {.compute_capability = compute_capability}).expected_outcome;
}

TEST(Contract, RequiresErrorForDocumentedRuleViolations) {
  for (const char* line :
       {"gemm m=-1", "gemm m=4 lda=3", "gemm m=0 lda=0", "gemm transa=7", "gemm null=alpha", "gemm math=-1",
        "gemv incx=0", "gemv_strided batch=-1", "gemm api=ex type_b=f16", "gemm api=ex algo=777",
        "gemm_grouped scalars=device", "lt scale_a=2", "lt epilogue=gelu_aux ldaux=9"}) {
    EXPECT_EQ(get_expected_outcome(line), ExpectedOutcome::must_refuse) << line;
  }
}

TEST(Contract, TreatsUndocumentedOutcomesAsUndefined) {
  for (const char* line :
       {"gemv null=alpha", "gemm_strided batch=2 strideC=0", "gemm alignA=2", "gemm math=9",
        "gemm_batched type=f16 k=8 alignA=8", "lt type=i8 alpha=2", "lt type=i8 pointer_arrays=1 alignA=2"}) {
    EXPECT_EQ(get_expected_outcome(line), ExpectedOutcome::undefined) << line;
  }
}

TEST(Contract, AllowsErrorForOverlappingBatchInputs) {
  EXPECT_EQ(get_expected_outcome("gemm_strided m=2 k=2 batch=2 strideA=4"), ExpectedOutcome::must_succeed);
  EXPECT_EQ(get_expected_outcome("gemm_strided m=2 k=2 batch=2 strideA=1"), ExpectedOutcome::may_refuse);
  EXPECT_EQ(get_expected_outcome("gemm_strided m=2 k=2 batch=2 strideA=0"), ExpectedOutcome::may_refuse);
}

TEST(Contract, SupportDependsOnTheGpu) {
  EXPECT_EQ(get_expected_outcome("gemm type=bf16"), ExpectedOutcome::must_succeed);
  EXPECT_EQ(get_expected_outcome("gemm type=bf16", 75), ExpectedOutcome::may_refuse);
  EXPECT_EQ(get_expected_outcome("lt type=e4m3 transa=T m=16 n=16 k=16"), ExpectedOutcome::must_succeed);
  EXPECT_EQ(get_expected_outcome("lt type=e4m3 transa=T m=16 n=16 k=16", 80), ExpectedOutcome::may_refuse);
  EXPECT_EQ(get_expected_outcome("lt type=e4m3 m=16 n=16 k=16"), ExpectedOutcome::may_refuse);
}

TEST(Contract, SupportDependsOnTheLibraryVersion) {
  const auto must_succeed = [](const char* line, int compute_capability, const char* version) {
    return evaluate_contract(parse_call_line(line), {.version = version, .compute_capability = compute_capability})
               .expected_outcome == ExpectedOutcome::must_succeed;
  };
  const char* const fp8 = "lt type=e4m3 transa=T m=16 n=16 k=16";
  EXPECT_TRUE(must_succeed(fp8, 89, "12.4.5"));
  EXPECT_FALSE(must_succeed(fp8, 89, "12.0.2"));
  EXPECT_TRUE(must_succeed(fp8, 120, "13.1.0"));
  EXPECT_FALSE(must_succeed(fp8, 100, "12.6.4"));
  EXPECT_TRUE(must_succeed("lt type=e4m3 transa=T m=16 n=16 k=16 scaling=outer", 90, "12.9.1"));
  EXPECT_FALSE(must_succeed("lt type=e4m3 transa=T m=16 n=16 k=16 scaling=outer", 90, "12.8.4"));
  EXPECT_TRUE(must_succeed("gemm type=f64 math=fixed_point", 90, "13.1.0"));
  EXPECT_FALSE(must_succeed("gemm type=f64 math=fixed_point", 90, "13.0.2"));
}

TEST(KnownHangs, MatchAlgorithmForEverySelectionMethod) {
  const std::string line = "lt type=e4m3 type_b=e5m2 out=f16 transa=T m=5360 n=16 k=16 ";
  const std::string algorithm = "algo_id=66 tile=92 stages=36 splitk=25 reduction=2 cluster=4";
  for (const char* choice : {"tweak=233921", "tweak=1", "heuristic=2"}) {
    EXPECT_TRUE(is_known_to_hang(parse_call_line(line + choice), algorithm));
    EXPECT_FALSE(is_known_to_hang(parse_call_line(line + choice), "algo_id=66 tile=92 stages=36 cluster=4"));
  }
  EXPECT_TRUE(is_known_to_hang(parse_call_line(line + algorithm)));
}

TEST(KnownHangs, MatchZeroAndUnderflowingScales) {
  EXPECT_TRUE(is_known_to_hang(parse_call_line("lt type=e4m3 beta=1 scale_c=0")));
  EXPECT_TRUE(is_known_to_hang(parse_call_line("lt type=e5m2 beta=-2 scale_c=1e-60")));
  EXPECT_TRUE(is_known_to_hang(parse_call_line("lt type=e4m3 beta=1e-30 scale_c=1e-30")));
  EXPECT_FALSE(is_known_to_hang(parse_call_line("lt type=e4m3 beta=1 scale_c=2")));
}

}  // namespace
}  // namespace gemmfuzz
