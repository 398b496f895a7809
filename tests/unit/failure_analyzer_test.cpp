#include "analysis/failure_analyzer.h"

#include "executor/worker_executor.h"
#include "findings/deduplication.h"
#include "harness.h"

namespace gemmfuzz {
namespace {

TEST_F(CliTest, AnalyzerGroupsAndSavesUnanalyzedDuplicates) {
  WorkerExecutor executor({.target = {.name = "naive"}, .program = GEMMFUZZ_PROGRAM});
  FailureAnalyzer analyzer(executor, "corpus", {}, 1);
  const auto save = [&](const char* line, VerdictKind kind) {
    return analyzer.save_unanalyzed({parse_case(line), {.kind = kind}, {}});
  };
  EXPECT_EQ(save("gemm m=3 k=33", VerdictKind::mismatch), 0);
  EXPECT_EQ(save("gemm_strided type=f64 m=11 k=40 batch=2", VerdictKind::unwritten), std::nullopt);
  EXPECT_EQ(save("gemv m=3 n=33", VerdictKind::mismatch), 1);
  EXPECT_EQ(save("gemm m=3 k=34", VerdictKind::stray_write), 2);
  EXPECT_THAT(list_entries("corpus"), SizeIs(4));
}

TEST(Deduplication, IgnoresCauseOfPointerArrayMisalignment) {
  const auto make_entry = [](const std::string& keys) {
    return CorpusEntry{.calls = parse_case("gemm_batched type=f16 m=8 n=8 k=1 batch=2 " + keys),
                       .verdict = {.kind = VerdictKind::mismatch, .kernels = {"product"}}};
  };
  EXPECT_TRUE(have_same_options_or_kernel(make_entry("strideA=17"), make_entry("alignB=8")));
  EXPECT_FALSE(have_same_options_or_kernel(make_entry("strideA=0"), make_entry("alignB=8")));
}

TEST_F(CliTest, AnalyzerSeparatesUnanalyzedFailureFromKnownIssue) {
  WorkerExecutor executor({.target = {.name = "naive"}, .program = GEMMFUZZ_PROGRAM});
  FailureAnalyzer analyzer(executor, "corpus",
                           {{.id = "known", .filters = {parse_filter("m=3")}, .kinds = {VerdictKind::mismatch}}}, 1);
  for (const char* line : {"gemm m=3", "gemm m=4", "gemm m=3 n=2"})
    analyzer.save_unanalyzed({parse_case(line), {.kind = VerdictKind::mismatch}, {}});
  ASSERT_THAT(analyzer.findings(), SizeIs(2));
  EXPECT_EQ(analyzer.findings()[0].hits, 2);
  EXPECT_TRUE(analyzer.findings()[1].is_new());
}

}  // namespace
}  // namespace gemmfuzz
