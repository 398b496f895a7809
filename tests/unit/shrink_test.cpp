#include "shrink/shrink.h"

#include "fuzz/generator/case_generator.h"
#include "harness.h"
#include "model/contract.h"
#include "shrink/generalize.h"

namespace gemmfuzz {
namespace {

std::string shrink_and_print(TestCase calls, const std::function<bool(const Call&)>& fails) {
  shrink(calls, [&](const TestCase& candidate) {
    return evaluate_contract(candidate.back(), {}).expected_outcome < ExpectedOutcome::must_refuse &&
           fails(candidate.back());
  });
  return print(calls);
}

TEST(Shrinking, ReachesThresholdsAndRemaindersFromAnyStart) {
  const Filter bug = parse_filter("op=gemm,gemm_strided,lt m%8=3 k>=33");
  CaseGenerator generator(TargetClass::gpu, Profile::medium, bug, 2);
  for (std::int64_t case_index = 0; case_index < 40; ++case_index) {
    const TestCase calls = generator.draw_case(case_index * 300);
    EXPECT_EQ(shrink_and_print(calls, [&](const Call& call) { return bug.matches(call); }),
              "gemm type=f32 m=3 n=1 k=33")
        << print(calls);
  }
}

TEST(Shrinking, ReducesDependentSizesJointly) {
  EXPECT_EQ(shrink_and_print(parse_case("gemm m=901 n=901 k=77"),
                             [](const Call& call) { return call.m == call.n && call.m >= 10; }),
            "gemm type=f32 m=10 n=10 k=1");
  EXPECT_EQ(shrink_and_print(parse_case("gemm m=500 n=9 k=1000"),
                             [](const Call& call) { return call.k == 2 * call.m && call.m > 6; }),
            "gemm type=f32 m=7 n=1 k=14");
}

TEST(Shrinking, ConvertsPaddingToSize) {
  const auto bug = [](const Call& call) { return call.ldc >= 2 && call.k >= 9; };
  for (const char* line : {"gemm m=40 n=3 k=70", "gemm m=1 n=3 k=70 ldc=33"})
    EXPECT_EQ(shrink_and_print(parse_case(line), bug), "gemm type=f32 m=2 n=1 k=9");
}

TEST(Shrinking, FindsThresholdOfLargeOffset) {
  EXPECT_EQ(shrink_and_print(parse_case("gemm m=20 n=7 k=30 lda=400000000"),
                             [](const Call& call) { return (call.k - 1) * call.lda >= 1LL << 30; }),
            "gemm type=f32 m=1 n=1 k=2 lda=1073741824");
}

TEST(Shrinking, FindsArbitraryThresholdInFewExecutions) {
  int execution_count = 0;
  EXPECT_EQ(shrink_and_print(parse_case("gemm n=32 ldc=306783384"),
                             [&](const Call& call) { return ++execution_count, call.n >= 32 && call.ldc >= 69273667; }),
            "gemm type=f32 m=1 n=32 k=1 ldc=69273667");
  EXPECT_LT(execution_count, 400);
}

TEST(Shrinking, PreservesOriginalBugWhenTwoExist) {
  const auto two_bugs = [](const Call& call) {
    return (call.type == DataType::f64 && call.k >= 50) || (call.type == DataType::f32 && call.n >= 3);
  };
  EXPECT_EQ(shrink_and_print(parse_case("gemm type=f64 m=9 n=70 k=90"), two_bugs), "gemm type=f64 m=1 n=1 k=50");
}

TEST(Generalization, FindsFailureFilterAndNearestPassingCase) {
  const Filter bug = parse_filter("op=gemm type=f64 m%8=3 k>=33");
  const Call call = parse_call_line("gemm type=f64 m=3 k=33");
  const Generalization found = explain(
      call, call, [&](const Call& candidate) { return bug.matches(candidate) ? Outcome::fails : Outcome::passes; },
      ShrinkMode::exhaustive);
  EXPECT_EQ(print(found.region), "op=gemm type=f64 m>=3 m%8=3 k>=33");
  EXPECT_EQ(found.nearest_passing, parse_call_line("gemm type=f64 m=3 k=32"));
}

}  // namespace
}  // namespace gemmfuzz
