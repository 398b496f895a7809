#include "harness.h"

namespace gemmfuzz {
namespace {

constexpr const char* kGemvLog =
    "\x1b]0;title\x07"
    "Blas xGEMV launch failed : a.shape=[1,1100000,2], b.shape=[1,2,1], m=1100000, n=1, k=2\n";

TEST_F(CliTest, TriageDistinguishesSimilarFromReproducedIssue) {
  write("log", kGemvLog);
  const ProcessResult passing = on_netlib("triage - --json <log");
  EXPECT_EQ(passing.json()["verdict"], "not_reproduced");
  EXPECT_THAT(passing.json()["resembles"].dump(), HasSubstr("11.4"));
  EXPECT_THAT(gemmfuzz("triage log --no-run").out, AllOf(HasSubstr("not_run"), Not(HasSubstr("\x07"))));

  const ProcessResult failing = on_netlib("triage log --json --plant 'launch_fails: op=gemv n>100'");
  EXPECT_EQ(failing.status, 1);
  EXPECT_EQ(failing.json()["finding"]["case"], "gemv type=f32 m=1 n=101");
  EXPECT_THAT(failing.json()["workarounds"].dump(), HasSubstr("call gemm with one column"));
  write("known.toml", "format = 1\n[[issue]]\nid = 'wide'\nfilter = 'op=gemv n>100'\nkind = 'bad_status'\n");
  EXPECT_EQ(on_netlib("triage log --json --known known.toml --plant 'launch_fails: op=gemv n>100'").json()["verdict"],
            "known_bug");
}

TEST_F(CliTest, FuzzAndBenchAcceptCallsFromLog) {
  write("results.csv", "GemmTunableOp_float_NN,nn_11_4_40,Default,1\nGemmTunableOp_double_TN,tn_8_8_8,Default,1\n");
  write("calls.txt", gemmfuzz("triage results.csv --calls").out);
  EXPECT_THAT(
      on_netlib("fuzz --from calls.txt --cases 1 --no-replay --json --plant lost_last_term").each("findings", "kind"),
      ElementsAre("mismatch"));
  const ProcessResult timed = on_netlib("bench calls.txt --json --plant lost_last_term");
  EXPECT_EQ(timed.status, 1);
  const Json runs = timed.json()["benchmarks"];
  EXPECT_THAT(runs[0].value("error_message", ""), HasSubstr("mismatch"));
  EXPECT_FALSE(runs[0].contains("TFLOP/s"));
  EXPECT_DOUBLE_EQ(runs[1]["TFLOP/s"].get<double>() * runs[1]["real_time"].get<double>(), 2 * 8 * 8 * 8 * 1e-6);
}

TEST_F(CliTest, DoctorReportsRemediationForEachProblem) {
  EXPECT_EQ(on_netlib("doctor").status, 0);
  const ProcessResult run =
      shell("CUDA_VISIBLE_DEVICES= NVIDIA_TF32_OVERRIDE=0 " + program() + "doctor --json --library missing.so");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.each("checks", "found"),
              AllOf(Contains(HasSubstr("missing.so")), Contains(HasSubstr("NVIDIA_TF32_OVERRIDE=0"))));
  EXPECT_THAT(run.each("checks", "fix"), Contains(HasSubstr("LD_LIBRARY_PATH")));
}

TEST_F(CliTest, BenchAcceptsRegimesAndGoogleBenchmarkFlags) {
  EXPECT_THAT(gemmfuzz("bench --list --json").each("regimes", "name"), AllOf(SizeIs(9), Contains("decode")));
  const ProcessResult run = gemmfuzz(
      "bench --target cblas --regime decode --benchmark_filter=f64.*n=16 --benchmark_repetitions=2 "
      "--benchmark_format=json");
  EXPECT_THAT(run.each("benchmarks", "name"), Contains("decode/gemm type=f64 m=1024 n=16 k=1024/manual_time_median"));
  EXPECT_EQ(gemmfuzz("bench --regime sqare").status, 2);
  EXPECT_EQ(gemmfuzz("bench --benchmark_nonsense=1").status, 2);
}

TEST_F(CliTest, SelfBenchmarkRunsUncheckedAndConventionalBaselines) {
  const Json runs =
      gemmfuzz("bench --self --target cblas --time 1s --benchmark_filter=small --json").json()["benchmarks"];
  ASSERT_EQ(runs.size(), 3U);
  const auto get_operation_count = [](const Json& run) {
    return run["TFLOP/s"].get<double>() * run["real_time"].get<double>();
  };
  EXPECT_GT(get_operation_count(runs[0]), 0);
  // The statistics count one call of a sequence, and the unchecked run makes all of them.
  EXPECT_GE(1.000001 * get_operation_count(runs[1]), get_operation_count(runs[0]));
  EXPECT_GT(runs[2]["cases/s"], 0);
  EXPECT_EQ(runs[2]["wrong"], 0);
}

TEST_F(CliTest, SelfBenchmarkReportsCallThatCrashedWorker) {
  const std::string fault_option = " --plant 'over_read:op=gemm m=7'";
  const ProcessResult run =
      on_netlib("bench --self --time 60s --seed 1 --benchmark_filter=small --json" + fault_option);
  EXPECT_EQ(run.status, 1);
  const std::vector<std::string> messages = run.each("benchmarks", "error_message");
  ASSERT_THAT(messages, SizeIs(3));
  EXPECT_THAT(messages, testing::Each(messages[0]));
  const std::string faulting_case = messages[0].substr(messages[0].rfind(": ") + 2);
  EXPECT_THAT(on_netlib("run '" + faulting_case + "' --json" + fault_option).each("results", "kind"),
              ElementsAre("crash"));
}

TEST_F(CliTest, FuzzAndCompareReportSlowdownAgainstBaseline) {
  ASSERT_EQ(on_netlib("bench 'gemm m=32 n=32 k=32' --report today").status, 0);
  // A baseline that no machine could match, so that the outcome does not depend on this one's speed.
  Json baseline = Json::parse(read("today/bench.json"));
  Json& run = baseline["benchmarks"][0];
  run.update({{"real_time", 1e-200}, {"spread", 0}, {"samples", 100}});
  write("baseline.json", baseline.dump());
  const ProcessResult compared = gemmfuzz("compare baseline.json today --json");
  EXPECT_EQ(compared.status, 1);
  EXPECT_THAT(compared.each("slowdowns", "case"), ElementsAre("gemm type=f32 m=32 n=32 k=32"));
  EXPECT_EQ(gemmfuzz("compare today baseline.json").status, 0);
  EXPECT_EQ(on_netlib("fuzz --profile small --cases 10 --baseline baseline.json --report night").status, 1);
  EXPECT_THAT(read("night/summary.md"), HasSubstr("## Slowdowns"));
}

}  // namespace
}  // namespace gemmfuzz
