// Tests runs that must not exit with status 0, and similar runs that must.

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "findings/corpus_entry.h"
#include "harness.h"
#include "report/report_directory.h"

namespace gemmfuzz {
namespace {

class FalsePass : public CliTest {
 protected:
  ProcessResult run_on(const std::string& bugs, const std::string& arguments) {
    return gemmfuzz(arguments + " --json --target cblas --library " + faulty_blas(bugs));
  }
  static void write_known_crash(const std::string& fields) {
    write("known.toml",
          "format = 1\n[[issue]]\nid = 'gemv'\nfilter = 'op=gemv layout=col trans=N m%4=2'\nkind = 'crash'\n" + fields);
    write("gemmfuzz-corpus/gemv.toml", "format = 1\nkind = 'crash'\ncase = 'gemv m=2 n=1 alignx=flush'\n");
  }
};

constexpr const char* kFuzzGemv =
    "fuzz --only 'op=gemv type=f32' --profile small --cases 20000 --seed 1 --known known.toml";

TEST_F(FalsePass, ReportsTheOperandAndAccessOfACrash) {
  const Json result = run_on("guarded", "run 'gemv m=2 n=1 alignx=flush'").json()["results"][0];
  EXPECT_THAT(result["detail"].get<std::string>(),
              HasSubstr("read 4 bytes past the end of x (SIGSEGV in libguarded.so+0x"));
  EXPECT_EQ(result["cause"]["name"], "SIGSEGV");
  EXPECT_THAT(on_netlib("run 'gemm k=2 guard=start' --plant under_read").out,
              HasSubstr("read 4 bytes before the start of A"));
}

TEST_F(FalsePass, ChecksValuesWithoutGuardPagesInsideAKnownOverRead) {
  write_known_crash("cause = 'SIGSEGV'\n");
  const ProcessResult known_only = run_on("guarded", kFuzzGemv);
  EXPECT_EQ(known_only.status, 0) << known_only.out;
  EXPECT_EQ(known_only.json()["tallies"]["total"]["muted"], 0);
  const ProcessResult run = run_on("guarded-inner_value", kFuzzGemv);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("findings", "kind"), Contains("mismatch"));
}

TEST_F(FalsePass, SamplesFilterOfKnownCrashIndependentOfPlacement) {
  write_known_crash("cause = 'SIGSEGV'\n");
  EXPECT_EQ(run_on("segfault", kFuzzGemv).status, 0);
  const ProcessResult run = run_on("segfault-inner_value", kFuzzGemv);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("findings", "kind"), Contains("mismatch"));
}

TEST_F(FalsePass, KnownIssueMatchesOnlyItsCauseAndLibrary) {
  write_known_crash("cause = 'SIGSEGV'\naccess = 'read'\noperand = 'x'\nlibrary = 'guarded'\n");
  const std::string run = "run 'gemv m=2 n=3 alignx=flush' --known known.toml";
  EXPECT_EQ(run_on("guarded", run).status, 0);
  EXPECT_EQ(run_on("guarded-inner_abort", run).status, 1);
  EXPECT_EQ(run_on("guarded-inner_abort", kFuzzGemv).status, 1);
  write_known_crash("library = 'BLIS'\n");
  EXPECT_EQ(run_on("guarded", run).status, 1);
}

TEST_F(FalsePass, FindsSecondBugInsideFilterOfNewCrash) {
  const ProcessResult run =
      run_on("segfault-inner_value", "fuzz --only 'op=gemv type=f32' --profile small --cases 20000 --seed 1");
  EXPECT_THAT(run.each("findings", "kind"), AllOf(Contains("crash"), Contains("mismatch")));
}

TEST_F(FalsePass, RunsACblasWithItsOwnThreadCountByDefault) {
  EXPECT_THAT(run_on("threaded", "run 'gemm n=64' 'gemm n=64 threads=1' 'gemm n=64 threads=2'").each("results", "kind"),
              ElementsAre("crash", "pass", "crash"));
  const ProcessResult run = run_on("threaded", "fuzz --only 'op=gemm type=f32' --profile small --cases 5000 --seed 1");
  EXPECT_THAT(run.each("findings", "case"), ElementsAre("gemm type=f32 m=1 n=64 k=1"));
}

TEST_F(FalsePass, PassEntryFailsIfTheLibraryRejectsOrLacksItsCall) {
  write("entries/lt.toml", "format = 1\nkind = 'pass'\ncase = 'lt epilogue=bias'\n");
  EXPECT_EQ(gemmfuzz("replay entries --target naive").status, 0);
  const ProcessResult run = gemmfuzz("replay entries --target naive --json --plant 'refuses_valid:op=lt'");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("results", "standing"), ElementsAre("fails"));
  EXPECT_EQ(
      gemmfuzz("fuzz --corpus entries --profile small --cases 50 --target naive --plant 'refuses_valid:epilogue=bias'")
          .status,
      1);
  write("f64.toml", "format = 1\nkind = 'pass'\ncase = 'gemm type=f64'\n");
  EXPECT_EQ(run_on("sound", "replay f64.toml").status, 1);
  // No CBLAS has lt, so that entry says nothing about this library.
  EXPECT_EQ(on_netlib("replay f64.toml entries").status, 0);
}

TEST_F(FalsePass, MissingRoutinesFailRunAndAreNotReportedFixed) {
  const ProcessResult run = run_on("sound", "fuzz --profile small --cases 2000");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.json()["gaps"].dump(),
              AllOf(HasSubstr("cblas_dgemm"), HasSubstr("cblas_zgemv"), Not(HasSubstr("cblas_sgemm"))));
  const std::string options =
      " --no-guidance --profile small --only 'op=gemm type=f32,f64' --seed 1 --cases 2000 --report ";
  on_netlib("fuzz --plant 'crash:type=f64 n>=12' --corpus a" + options + "old");
  run_on("sound", "fuzz --corpus b" + options + "new");
  EXPECT_THAT(gemmfuzz("compare old new --json").json()["fixed"], IsEmpty());
}

TEST_F(FalsePass, ReportsDeadlockNotReproducedInIsolation) {
  const ProcessResult run = run_on(
      "deadlock",
      "fuzz --only 'op=gemm type=f32' --profile small --cases 20000 --max-findings 1 --timeout 200ms --report report");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("findings", "kind"), ElementsAre("hang"));
  EXPECT_THAT(read("report/junit.xml"), HasSubstr("failures=\"1\""));
}

TEST_F(FalsePass, DoesNotReportStoppedWorkerAsHung) {
  const pid_t run = start(program() + "run gemm --timeout 200ms --target cblas --library " + faulty_blas("gated"));
  ASSERT_TRUE(wait_until([] { return fs::exists("waiting"); }));
  const std::string workers = fmt::format(" $(cat /proc/{0}/task/{0}/children)", run);
  shell("kill -STOP" + workers + "; touch go; sleep 1; kill -CONT" + workers);
  EXPECT_EQ(finish(run).status, 0);
}

TEST_F(FalsePass, UnguidedRunLosesNoCaseWhenWorkersCrash) {
  const ProcessResult run = on_netlib(
      "fuzz --no-guidance --no-replay --no-known --profile small --only 'm<=16 n<=16 k<=16' --cases 30000 --seed 1 "
      "--jobs 8 "
      "--plant 'crash:op=gemm m=13 n=11' --plant 'crash:op=gemv m=11 n=13' --report report --json");
  ASSERT_EQ(run.status, 1);
  const std::string outcomes = read(outcome_path("report"));
  ASSERT_EQ(outcomes.size(), 2 * run.json()["drawn"].get<std::size_t>());
  for (std::size_t index = 0; index < outcomes.size(); index += 2)
    ASSERT_NE(outcomes[index] | outcomes[index + 1], 0) << "case " << index / 2;
}

TEST_F(FalsePass, CompareRequiresCompleteBaselineCoveringNewCases) {
  const std::string fuzz = "fuzz --no-guidance --profile small --seed 1 ";
  on_netlib(fuzz + "--cases 10 --report short");
  on_netlib(fuzz + "--cases 2000 --report long");
  const ProcessResult uncovered = gemmfuzz("compare short long");
  EXPECT_EQ(uncovered.status, 3);
  EXPECT_THAT(uncovered.out, HasSubstr("covers only 10 of the 2000"));
  EXPECT_EQ(gemmfuzz("compare long long").status, 0);
  fs::resize_file(outcome_path("long"), 100);
  const ProcessResult truncated = gemmfuzz("compare long long");
  EXPECT_EQ(truncated.status, 2);
  EXPECT_THAT(truncated.err, HasSubstr("truncated"));
}

TEST_F(FalsePass, InterruptedRunExitsWith3) {
  const pid_t run = start(program() + "fuzz --time 1h --no-guidance --report report" + netlib());
  ASSERT_TRUE(wait_until([] { return fs::exists(outcome_path("report")) && !fs::is_empty(outcome_path("report")); }));
  kill(run, SIGTERM);
  EXPECT_EQ(finish(run).status, 3);
  EXPECT_THAT(read("report/junit.xml"), HasSubstr("interrupted"));
}

TEST_F(FalsePass, BadInputReplacesTheLastPassingReportButNeverAnInput) {
  for (const std::string invalid_command : {"fuzz --known missing.toml", "fuzz --time soon", "run 'gemm q=1'"}) {
    ASSERT_EQ(on_netlib("fuzz --profile small --cases 10 --report report").status, 0);
    EXPECT_EQ(gemmfuzz("compare report report --report report").status, 2);
    EXPECT_EQ(Json::parse(read("report/summary.json"))["exit_status"], 0);
    EXPECT_EQ(on_netlib(invalid_command + " --report report").status, 2);
    EXPECT_EQ(Json::parse(read("report/summary.json"))["exit_status"], 2) << invalid_command;
    EXPECT_THAT(read("report/junit.xml"), HasSubstr("errors=\"1\""));
  }
}

TEST_F(FalsePass, InheritedProcessStateDoesNotChangeTheResult) {
  for (const std::string redirection : {"2>/dev/full", "2>&-", "2> >(exit)"}) {
    fs::remove_all("report");
    EXPECT_EQ(on_netlib("fuzz --profile small --cases 100 --report report " + redirection).status, 0) << redirection;
    EXPECT_TRUE(fs::exists("report/summary.json"));
  }
  EXPECT_THAT(shell("trap '' CHLD; " + program() + "run 'gemm n=12 k=2' --plant crash" + netlib()).out,
              HasSubstr("SIGABRT"));
}

TEST_F(FalsePass, RejectsOversizedOrUtf16InputWithCause) {
  write("deep.json", "{\"a\":" + std::string(500'000, '[') + std::string(500'000, ']') + "}");
  const auto repeat = [](const char* text) {
    return fmt::format("['{}']\n", fmt::join(std::vector<std::string>(1000, text), "','"));
  };
  write("regimes.toml", "format = 1\ncalls = " + repeat("gemm") + "modes = " + repeat("type=f32") +
                            "[[regime]]\nname = 'a'\nshapes = " + repeat("m=1 k=1"));
  shell("printf 'gemm m=2' | iconv -t UTF-16 >cases.txt; printf '{}' | iconv -t UTF-16 >wide.json");
  for (const auto& [arguments, cause] : {std::pair{"compare deep.json deep.json", "64 levels"},
                                         {"bench --list --regimes regimes.toml", "100000 cases"},
                                         {"run cases.txt", "UTF-16"},
                                         {"compare wide.json wide.json", "UTF-16"},
                                         {"triage cases.txt", "UTF-16"}}) {
    const ProcessResult run = gemmfuzz(arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST_F(FalsePass, TheReproducerAndTheRerunCommandTestTheSameLibrary) {
  fs::create_directory("my libs");
  fs::copy_file(faulty_blas("lost_term"), "my libs/liblost_term.so");
  const std::string target = " --target cblas --library 'my libs/liblost_term.so'";
  const Json finding = gemmfuzz("shrink 'gemm m=3 k=33' --no-known --json" + target).json()["findings"][0];
  EXPECT_THAT(finding["command"].get<std::string>(), HasSubstr("--no-known"));
  const std::string build_and_run = " >repro.cpp; unset LIBRARY_PATH; eval \"$(head -1 repro.cpp | cut -c4-)\"";
  const std::string repro = GEMMFUZZ_PROGRAM " repro " + finding["entry"].get<std::string>();
  EXPECT_THAT(shell(repro + target + build_and_run).out, HasSubstr("C: 3 wrong"));
  EXPECT_THAT(shell(repro + build_and_run).err, HasSubstr("LIBRARY_PATH: set it"));
}

}  // namespace
}  // namespace gemmfuzz
