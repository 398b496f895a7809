#include <fmt/format.h>

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "findings/corpus_entry.h"
#include "harness.h"
#include "report/report_directory.h"

namespace gemmfuzz {
namespace {

std::vector<pid_t> list_child_processes(pid_t parent) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", parent));
  return {std::istream_iterator<pid_t>(list), {}};
}

bool is_alive(pid_t process) {
  std::string id;
  std::string name;
  std::string state;
  return std::ifstream(fmt::format("/proc/{}/stat", process)) >> id >> name >> state && state != "Z";
}

bool has_entry() { return fs::exists("gemmfuzz-corpus") && !list_entries("gemmfuzz-corpus").empty(); }

TEST_F(CliTest, FuzzWritesCompleteReportOnSignal) {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove_all("gemmfuzz-corpus");
    const pid_t run = start(program() + "fuzz --time 1h --plant lost_last_term --report report --json" + netlib());
    ASSERT_TRUE(wait_until(has_entry));
    kill(run, signal);
    const ProcessResult exited = finish(run);
    EXPECT_EQ(exited.status, 1);
    EXPECT_GT(exited.json()["cases"], 0);
    EXPECT_EQ(Json::parse(read("report/summary.json")), exited.json());
  }
}

TEST_F(CliTest, KilledSupervisorLeavesSavedFailureAndNoWorkers) {
  const pid_t run = start(program() + "fuzz --time 1h --plant hang --timeout 1s" + netlib());
  ASSERT_TRUE(wait_until(has_entry));
  const std::vector<pid_t> workers = list_child_processes(run);
  kill(run, SIGKILL);
  finish(run);
  EXPECT_THAT(workers, Not(IsEmpty()));
  EXPECT_TRUE(wait_until([&] { return std::ranges::none_of(workers, is_alive); }));
  const CorpusEntry entry = read_entry(list_entries("gemmfuzz-corpus").front());
  EXPECT_FALSE(entry.is_shrunk);
  EXPECT_EQ(entry.verdict.kind, VerdictKind::hang);
}

TEST_F(CliTest, ExternallyKilledWorkerIsReplacedWithoutFinding) {
  const pid_t run = start(program() + "fuzz --profile small --cases 30000 --no-replay --json" + netlib());
  const auto is_fuzzing = [](pid_t worker) {
    return fs::exists(fmt::format("/proc/{}/task", worker)) &&
           std::distance(fs::directory_iterator(fmt::format("/proc/{}/task", worker)), {}) > 1;
  };
  ASSERT_TRUE(wait_until([&] { return std::ranges::any_of(list_child_processes(run), is_fuzzing); }));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  for (const pid_t worker : list_child_processes(run)) {
    if (is_fuzzing(worker)) kill(worker, SIGKILL);
  }
  const ProcessResult exited = finish(run);
  EXPECT_EQ(exited.status, 0) << exited.out;
  EXPECT_EQ(exited.json()["cases"], 30000);
  EXPECT_THAT(exited.out, HasSubstr("workers lost outside the library"));
}

constexpr const char* kSingleThreadUntilFirstFinding =
    "fuzz --only 'op=gemm type=f32 m<=64' --profile small --jobs 1 --seed 1 --no-replay --max-findings 1 --json "
    "--target cblas --library ";

TEST_F(CliTest, RareCrashIsAttributedToInFlightCall) {
  const ProcessResult run = gemmfuzz(kSingleThreadUntilFirstFinding + faulty_blas("seldom"));
  ASSERT_EQ(run.status, 1);
  const CorpusEntry entry = read_entry(run.each("findings", "entry").front());
  EXPECT_EQ(entry.verdict.kind, VerdictKind::crash);
  EXPECT_EQ(print(entry.calls), "gemm type=f32 m=7 n=1 k=1");
  EXPECT_GT(entry.repeats, 0);
  EXPECT_LT(entry.repeats, entry.runs);
}

TEST_F(CliTest, StatefulHangIsShrunkWithPrecedingCall) {
  const ProcessResult run = gemmfuzz(kSingleThreadUntilFirstFinding + faulty_blas("stateful_block") +
                                     " --no-guidance --cases 200 --timeout 300ms");
  ASSERT_EQ(run.status, 1);
  const CorpusEntry entry = read_entry(run.each("findings", "entry").front());
  EXPECT_EQ(entry.verdict.kind, VerdictKind::hang);
  ASSERT_THAT(entry.calls, SizeIs(2));
  EXPECT_EQ(entry.calls[0].alpha, -1);
  EXPECT_GE(entry.calls[1].m, 9);
}

constexpr const char* kFuzzWithTwoThreads =
    "fuzz --only 'op=gemm type=f32 m<=400 n<=400 k<=400 extent<1000000' --jobs 2 --seed 1 --no-replay --no-guidance "
    "--timeout 200ms --json --target cblas ";

TEST_F(CliTest, HangIsAttributedToBlockingThread) {
  const pid_t run = start(program() + kFuzzWithTwoThreads + "--time 1m --library " + faulty_blas("queue_stuck"));
  EXPECT_TRUE(wait_until(has_entry));
  kill(run, SIGINT);
  const ProcessResult exited = finish(run);
  ASSERT_EQ(exited.status, 1);
  const CorpusEntry entry = read_entry(exited.each("findings", "entry").front());
  EXPECT_EQ(entry.verdict.kind, VerdictKind::hang);
  EXPECT_GE(std::min({entry.failing_call().m, entry.failing_call().n, entry.failing_call().k}), 300);
}

TEST_F(CliTest, SlowCallBlockingOtherThreadsIsNotReportedAsHang) {
  const std::string fuzz = fmt::format("{}--cases 20000 --time 1m --library ", kFuzzWithTwoThreads);
  const ProcessResult stalled = gemmfuzz(fuzz + faulty_blas("queue_slow") + " --report stalled");
  EXPECT_EQ(stalled.status, 0);

  EXPECT_EQ(stalled.json()["cases"], 20000);
  EXPECT_EQ(gemmfuzz(fuzz + faulty_blas("sound") + " --report steady").status, 0);
  EXPECT_TRUE(read(outcome_path("stalled")) == read(outcome_path("steady")));
}

TEST_F(CliTest, WorkerRecyclingPreservesAllCaseOutcomes) {
  const std::string fuzz = "fuzz --profile small --cases 30000 --jobs 1 --no-guidance --no-replay --seed 3 --memory 2M";
  const pid_t run = start(program() + fuzz + " --host-memory 1M --report worn" + netlib());
  std::set<pid_t> workers;
  ASSERT_TRUE(wait_until([&] {
    for (const pid_t worker : list_child_processes(run)) workers.insert(worker);
    return workers.size() > 4;
  }));
  EXPECT_EQ(finish(run).status, 0);
  EXPECT_EQ(on_netlib(fuzz + " --report steady").status, 0);
  EXPECT_THAT(read(outcome_path("steady")), Not(IsEmpty()));
  EXPECT_TRUE(read(outcome_path("worn")) == read(outcome_path("steady")));
}

TEST_F(CliTest, EntriesAreCompleteAfterRepeatedSigkill) {
  std::mt19937 random(1);  // NOLINT(cert-msc*,*-generator-seed): kill times must be reproducible.
  std::size_t entry_count = 0;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const pid_t run = start(fmt::format(
        "{}fuzz --no-replay --profile small --seed {} --plant lost_last_term --plant crash --plant rewrites_padding{}",
        program(), iteration, netlib()));
    ASSERT_TRUE(wait_until(has_entry));
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 400));
    kill(run, SIGKILL);
    finish(run);
    for (const fs::path& path : list_entries("gemmfuzz-corpus")) {
      EXPECT_TRUE(is_failure(read_entry(path).verdict.kind));
      EXPECT_THAT(read(path), HasSubstr("\ndevice = ")) << "the last section is missing";
      ++entry_count;
    }
    fs::remove_all("gemmfuzz-corpus");
  }
  EXPECT_GE(entry_count, 100U);
}

TEST_F(CliTest, FullDiskLosesNoFindingAndLeavesNoPartialEntry) {
  // The file size limit is set after the workers' shared memory exists and before the first call returns. It does not
  // apply to the output pipe.
  const pid_t run = start("trap '' XFSZ; exec > >(cat >result); " + program() +
                          "fuzz --json --only 'op=gemm type=f32 m%8=3 k>=33 alpha=1' " + "--target cblas --library " +
                          faulty_blas("lost_term-gated"));
  ASSERT_TRUE(wait_until([] { return fs::exists("waiting"); }));
  const rlimit limit{200, 200};
  ASSERT_EQ(prlimit(run, RLIMIT_FSIZE, &limit, nullptr), 0);
  fs::remove("waiting");
  write("go", "");
  EXPECT_EQ(finish(run).status, 3);
  ASSERT_TRUE(wait_until([] { return Json::accept(read("result")); }));
  const Json result = Json::parse(read("result"));
  EXPECT_THAT(result["problems"].dump(), HasSubstr("cannot write"));
  // It is not shrunk, and on some data the wrong value is the old one.
  EXPECT_THAT(result["findings"][0]["kind"].get<std::string>(), ::testing::AnyOf("mismatch", "unwritten"));
  EXPECT_EQ(shell("find gemmfuzz-corpus -name '*.toml*'").out, "");
}

TEST_F(CliTest, RunsCanShareACorpus) {
  std::vector<pid_t> runs(3);
  for (pid_t& run : runs)
    run = start(program() + "fuzz --profile small --cases 3000 --jobs 1 --plant lost_last_term --plant crash --json" +
                netlib());
  for (const pid_t run : runs) {
    const ProcessResult exited = finish(run);
    EXPECT_EQ(exited.status, 1);
    EXPECT_THAT(exited.json()["damaged"], IsEmpty());
  }
  EXPECT_THAT(list_entries("gemmfuzz-corpus"), SizeIs(2));
}

TEST_F(CliTest, InvalidEntryIsReportedAndOtherEntriesRun) {
  write("gemmfuzz-corpus/a.toml", "format = 1\nkind = \"pa");
  write("gemmfuzz-corpus/b.toml", "format = 1\nkind = 'pass'\ncase = 'gemm m=5'\n");
  const ProcessResult replay = on_netlib("replay gemmfuzz-corpus --json");
  EXPECT_EQ(replay.status, 2);
  EXPECT_THAT(replay.err, HasSubstr("a.toml"));
  EXPECT_THAT(replay.each("results", "kind"), ElementsAre("pass"));
  const ProcessResult fuzz_run = on_netlib("fuzz --profile small --cases 100 --json");
  EXPECT_EQ(fuzz_run.status, 2);
  EXPECT_EQ(fuzz_run.json()["cases"], 100);
}

TEST_F(CliTest, FuzzExitsWith3WhenTargetIsUnresponsive) {
  const ProcessResult run = on_netlib("fuzz --time 1h --profile small --timeout 200ms --plant 'hang: m>=1'");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, HasSubstr("stopped answering"));
}

}  // namespace
}  // namespace gemmfuzz
