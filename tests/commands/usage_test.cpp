#include "findings/corpus_entry.h"
#include "harness.h"

namespace gemmfuzz {
namespace {

TEST_F(CliTest, RunReportsEachCase) {
  const ProcessResult run = on_netlib("run 'gemm m=3 k=33' gemv m=5 n=7 'lt m=2' --plant lost_last_term --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("results", "kind"), ElementsAre("mismatch", "pass", "unsupported"));
}

TEST_F(CliTest, UsageErrorsExitWith2AndSuggestCorrection) {
  for (const auto& [arguments, fix] : {std::pair{"run 'gemm mm=3'", "unknown key"},
                                       {"fuzz --tiem 3s", "--time"},
                                       {"fuzz --time soon", "30s"},
                                       {"fuzz --only 'k%%4'", "k%4!=0"},
                                       {"fuzz --shard 4/4", "0 to 3"},
                                       {"fuzz --profile tiny", "small"},
                                       {"replay nothing.toml", "nothing.toml"},
                                       {"fuzz --known nothing.toml", "nothing.toml"},
                                       {"fuz", "one of: fuzz run"}}) {
    const ProcessResult run = gemmfuzz(arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(fix));
  }
}

TEST_F(CliTest, EveryCommandsHelpHasAnExample) {
  for (const std::string name : {"fuzz", "run", "replay", "shrink", "repro", "compare", "merge", "bench", "triage",
                                 "doctor", "selftest", "keys"}) {
    EXPECT_THAT(gemmfuzz(name + " --help").out, HasSubstr("Example:\n  gemmfuzz " + name));
  }
}

TEST_F(CliTest, WithoutAGpuCublasExitsWith3AndNeverFallsBack) {
  const ProcessResult run = shell("CUDA_VISIBLE_DEVICES= " + program() + "fuzz --time 1s --report report");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("--target cblas"));
  EXPECT_THAT(read("report/junit.xml"), HasSubstr("errors=\"1\""));
}

TEST_F(CliTest, RunThatChecksNothingExitsWith3) {
  for (const char* part : {"--profile invalid", "--only type=bf16", "--profile giant --memory 1K"}) {
    const ProcessResult run = on_netlib(std::string("fuzz --time 2s ") + part);
    EXPECT_EQ(run.status, 3) << part;
    EXPECT_THAT(run.out, HasSubstr("not checked"));
  }
}

TEST_F(CliTest, CaseOverMemoryLimitIsSkippedWithRequiredSize) {
  const ProcessResult run = on_netlib("run 'gemm m=32768 n=32768 k=1' --memory 1G");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, AllOf(HasSubstr("skipped"), HasSubstr("needs 4.0 GiB")));
}

TEST_F(CliTest, LargeStrideFitsInSmallMemoryLimit) {
  EXPECT_EQ(
      on_netlib("run 'gemm_strided type=f64 m=8 n=8 k=8 batch=3 strideA=4294967297 strideC=9000000000' --memory 16M")
          .status,
      0);
}

TEST_F(CliTest, KnownHangIsNeverExecuted) {
  const std::string hang = " 'lt type=e4m3 beta=1 scale_c=0' ";
  EXPECT_THAT(gemmfuzz("run --target naive" + hang).out, HasSubstr("known to hang"));
  EXPECT_EQ(gemmfuzz("shrink --target naive" + hang).status, 3);
  EXPECT_THAT(gemmfuzz("repro" + hang).err, HasSubstr("known to hang"));
}

TEST_F(CliTest, EntryContainsAllFieldsForBugReport) {
  const ProcessResult run = on_netlib("shrink 'gemm type=f64 m=43 n=9 k=80 beta=2' --plant lost_last_term --json");
  const std::string path = run.each("findings", "entry").at(0);
  const CorpusEntry entry = read_entry(path);
  EXPECT_EQ(print(entry.original), "gemm type=f64 m=43 n=9 k=80 beta=2");
  EXPECT_EQ(print(entry.nearest_passing), "gemm type=f32 m=3 n=1 k=32");
  EXPECT_EQ(print(entry.region.value_or(Filter())), "op=gemm type=f32,f64,c32,c64 m>=3 m%8=3 k>=33 alpha!=0");
  EXPECT_NE(entry.verdict.expected, entry.verdict.actual);
  EXPECT_EQ(entry.repeats, 10);
  EXPECT_EQ(entry.target_info.library, "libreference_blas.so");
  EXPECT_THAT(on_netlib("replay --json " + path).each("results", "standing"), ElementsAre("fixed"));
  shell("sed -i 's/^case = .*/case = \"gemm m=3 k=34\"/' " + path);
  EXPECT_THAT(on_netlib("replay --json " + path).each("results", "standing"), ElementsAre("inconclusive"));
}

TEST_F(CliTest, FuzzShowsProgressLineOnTerminal) {
  const ProcessResult run =
      shell("script -qec \"" + program() + "fuzz --no-replay --cases 3000" + netlib() + "\" /dev/null </dev/null");
  EXPECT_THAT(run.out, AllOf(HasSubstr("\r\033[K"), HasSubstr("0 new, 0 known"), HasSubstr("unsupported")));
}

}  // namespace
}  // namespace gemmfuzz
