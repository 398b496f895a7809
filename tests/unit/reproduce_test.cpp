#include "analysis/reproduce.h"

#include "analysis/failure_queue.h"
#include "analysis/failure_shrinker.h"
#include "harness.h"
#include "support/errors.h"
#include "unit/fake_executor.h"

namespace gemmfuzz {
namespace {

/// Returns a failure of the last call of `line`.
Failure make_failure(const char* line, VerdictKind kind, std::string history = {}) {
  const TestCase calls = parse_case(line);
  return {calls, {.kind = kind, .call = calls.size() - 1}, std::move(history)};
}

TEST(Reproduction, DropsEarlierCallsOfDeterministicFailure) {
  FakeExecutor executor(fail_at_row_count(5, VerdictKind::mismatch));
  const ReproductionResult result =
      confirm_failure(executor, make_failure("gemm m=4; gemm m=5", VerdictKind::mismatch));
  EXPECT_EQ(result.calls, parse_case("gemm m=5"));
  EXPECT_GT(result.runs, 1);
  EXPECT_EQ(result.repeats, result.runs);
}

TEST(Reproduction, MeasuresRateOfFlakyFailure) {
  FakeExecutor executor(fail_periodically(5, 10, VerdictKind::mismatch));
  const ReproductionResult result = confirm_failure(executor, make_failure("gemm m=5", VerdictKind::mismatch));
  EXPECT_GE(result.runs, 100);
  EXPECT_EQ(result.repeats, result.runs / 10);
}

TEST(Reproduction, DoublesCallThatFailsOnlyAfterItself) {
  FakeExecutor executor(fail_after_row_count(5, 5, VerdictKind::bad_status));
  EXPECT_EQ(confirm_failure(executor, make_failure("gemm m=5", VerdictKind::bad_status)).calls,
            parse_case("gemm m=5; gemm m=5"));
}

TEST(Reproduction, FindsPrerequisiteInThreadHistory) {
  FakeExecutor executor(fail_after_row_count(5, 7, VerdictKind::bad_status));
  const ReproductionResult result =
      confirm_failure(executor, make_failure("gemm m=5", VerdictKind::bad_status, "gemm m=7; gemm m=8"));
  EXPECT_EQ(result.calls, parse_case("gemm m=7; gemm m=8; gemm m=5"));
  EXPECT_EQ(result.repeats, 1);
}

TEST(Reproduction, StopsRetryingAtDeadline) {
  FakeExecutor executor(pass_every_call, 5);
  const ReproductionResult result = confirm_failure(executor, make_failure("gemm m=5", VerdictKind::mismatch));
  EXPECT_EQ(result.repeats, 0);
  EXPECT_LT(result.runs, 10);
}

TEST(Reproduction, ReportsEnvironmentErrorIfEveryCallFaults) {
  FakeExecutor executor([](const Call&, const TestCase&) { return VerdictKind::device_fault; });
  EXPECT_THROW(confirm_failure(executor, make_failure("gemm m=5", VerdictKind::device_fault)), EnvironmentError);
}

ReproductionResult make_reproduced_mismatch() {
  return {parse_case("gemm type=f64 m=100 n=30 k=70"), {.kind = VerdictKind::mismatch}, 1, 1};
}

VerdictKind mismatch_at_large_k_and_crash_below(const Call& call, const TestCase& /*earlier_calls*/) {
  return call.k >= 33 ? VerdictKind::mismatch : VerdictKind::crash;
}

TEST(FailureShrinking, KeepsFailureSignature) {
  FakeExecutor executor(mismatch_at_large_k_and_crash_below);
  FailureShrinker shrinker(executor, make_reproduced_mismatch(), 10, {}, {});
  EXPECT_TRUE(shrinker.shrink(ShrinkMode::exhaustive));
  const Call& call = shrinker.calls()[0];
  EXPECT_EQ(call.k, 33);
  EXPECT_LE(call.m * call.n, 1);
}

TEST(FailureShrinking, KeepsFailingCaseAtDeadline) {
  FakeExecutor executor(mismatch_at_large_k_and_crash_below, 4);
  FailureShrinker shrinker(executor, make_reproduced_mismatch(), 10, {}, {});
  EXPECT_FALSE(shrinker.shrink(ShrinkMode::exhaustive));
  EXPECT_GE(shrinker.calls()[0].k, 33);
}

TEST(FailureQueueing, BoundsFrequentFailureAndServesWrongResultsFirst) {
  FailureQueue queue;
  for (int index = 0; index < 100; ++index) queue.add(make_failure("gemm m=5", VerdictKind::bad_status));
  queue.add(make_failure("gemm m=6", VerdictKind::mismatch));
  EXPECT_EQ(queue.take().verdict.kind, VerdictKind::mismatch);
  std::int64_t queued_count = 0;
  for (; !queue.is_empty(); ++queued_count) queue.take();
  EXPECT_LT(queued_count, 100);
  EXPECT_EQ(queued_count + queue.overflow(), 100);
}

}  // namespace
}  // namespace gemmfuzz
