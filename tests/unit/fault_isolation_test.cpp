#include "analysis/fault_isolation.h"

#include "harness.h"
#include "unit/fake_executor.h"

namespace gemmfuzz {
namespace {

/// Threads 0 and 1 are in the library with cases 1, 2 and 3, and thread 2 holds case 4. Case i has m=i.
WorkerExitSnapshot make_snapshot(VerdictKind ending) {
  const auto make_case = [](std::int64_t index) {
    return IndexedCase{index, parse_case("gemm m=" + std::to_string(index))};
  };
  return {{.kind = ending},
          {{{make_case(1)}, {}, true},
           {{make_case(2), make_case(3)}, parse_case("gemm m=9"), true},
           {{make_case(4)}, {}, false}}};
}

std::vector<std::int64_t> get_requeued_indexes(const FaultIsolationResult& result) {
  std::vector<std::int64_t> indexes(result.requeued_cases.size());
  std::ranges::transform(result.requeued_cases, indexes.begin(), &IndexedCase::number);
  return indexes;
}

TestCase get_faulting_case(const FaultIsolationResult& result) { return result.failure.value_or(Failure()).calls; }

TEST(FaultIsolation, AttributesFaultToCaseThatFailsAloneAndRequeuesOthers) {
  FakeExecutor executor(fail_at_row_count(2, VerdictKind::device_fault));
  const FaultIsolationResult result = isolate_fault(executor, make_snapshot(VerdictKind::device_fault));
  EXPECT_TRUE(result.has_repeated);
  EXPECT_EQ(get_faulting_case(result), parse_case("gemm m=2"));
  EXPECT_THAT(get_requeued_indexes(result), ElementsAre(1, 3, 4));
}

TEST(FaultIsolation, ReplaysThreadHistoryForStatefulFault) {
  FakeExecutor executor(fail_after_row_count(3, 9, VerdictKind::crash));
  const FaultIsolationResult result = isolate_fault(executor, make_snapshot(VerdictKind::crash));
  EXPECT_TRUE(result.has_repeated);
  EXPECT_EQ(get_faulting_case(result), parse_case("gemm m=9; gemm m=2; gemm m=3"));
}

TEST(FaultIsolation, RetriesUntilRareFaultRepeats) {
  FakeExecutor executor(fail_periodically(1, 300, VerdictKind::crash));
  EXPECT_EQ(get_faulting_case(isolate_fault(executor, make_snapshot(VerdictKind::crash))), parse_case("gemm m=1"));
}

TEST(FaultIsolation, ReportsAllCandidatesAtDeadline) {
  FakeExecutor executor(pass_every_call, 0.125);
  const FaultIsolationResult result = isolate_fault(executor, make_snapshot(VerdictKind::crash));
  EXPECT_FALSE(result.has_repeated);
  EXPECT_EQ(get_faulting_case(result), parse_case("gemm m=1; gemm m=2; gemm m=3"));
  EXPECT_LT(executor.get_time(), 2);
}

TEST(FaultIsolation, KeepsUnreproducedHangAndRequeuesNoCandidate) {
  FakeExecutor executor(pass_every_call);
  const FaultIsolationResult result = isolate_fault(executor, make_snapshot(VerdictKind::hang));
  EXPECT_EQ(result.failure.value_or(Failure()).verdict.kind, VerdictKind::hang);
  EXPECT_THAT(result.rerun_results, SizeIs(3));
  EXPECT_THAT(get_requeued_indexes(result), ElementsAre(4));
}

TEST(FaultIsolation, RequeuesEveryCaseAfterNonFatalExit) {
  FakeExecutor executor(pass_every_call);
  const FaultIsolationResult result = isolate_fault(executor, make_snapshot(VerdictKind::skipped));
  EXPECT_FALSE(result.failure.has_value());
  EXPECT_THAT(get_requeued_indexes(result), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(executor.get_case_count(), 0);
}

}  // namespace
}  // namespace gemmfuzz
