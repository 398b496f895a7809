#include <fmt/format.h>

#include <pugixml.hpp>

#include "findings/corpus_entry.h"
#include "harness.h"

namespace gemmfuzz {
namespace {

constexpr const char* kKnownLostTerm =
    "format = 1\n[[issue]]\nid = 'lost'\nfilter = 'op=gemm m%8=3 k>=33'\nkind = 'mismatch'\n";
constexpr const char* kShortFuzzRun = "fuzz --profile small --cases 5000 --seed 4 --json ";

TEST_F(CliTest, FuzzCountsKnownIssueWithoutFailing) {
  write("known.toml", kKnownLostTerm);
  const ProcessResult known_only = on_netlib(kShortFuzzRun + std::string("--known known.toml --plant lost_last_term"));
  EXPECT_EQ(known_only.status, 0) << known_only.out;
  EXPECT_THAT(known_only.each("findings", "known_issue"), ElementsAre("lost"));
  EXPECT_GT(known_only.json()["findings"][0]["hits"], 1);
  EXPECT_EQ(on_netlib(kShortFuzzRun + std::string("--no-known --plant lost_last_term")).status, 1);
  const ProcessResult after_fix = on_netlib(kShortFuzzRun + std::string("--known known.toml"));
  EXPECT_EQ(after_fix.status, 0);
  EXPECT_THAT(after_fix.each("known_issues", "state"), ElementsAre("stopped_failing"));
}

TEST_F(CliTest, FuzzReportsNotMetForKnownIssueOutsideProfile) {
  write("known.toml", kKnownLostTerm);
  write("gemmfuzz-corpus/large.toml", "format = 1\nkind = 'mismatch'\ncase = 'gemm m=3003 n=1 k=33'\n");
  const ProcessResult run =
      on_netlib(kShortFuzzRun + std::string("--known known.toml --plant 'lost_last_term:m>3000'"));
  EXPECT_THAT(run.each("known_issues", "state"), ElementsAre("not_met"));
}

TEST_F(CliTest, FuzzReportsNewBugAdjacentToKnownIssue) {
  write("known.toml", kKnownLostTerm);
  const ProcessResult run =
      on_netlib(kShortFuzzRun +
                std::string("--known known.toml --plant lost_last_term --plant 'lost_last_term: op=gemm m%8=4 k>=33'"));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.each("findings", "known_issue"), UnorderedElementsAre("lost", ""));
}

TEST_F(CliTest, OverlappingKnownIssuesEachKeepTheirEntry) {
  write("known.toml",
        "format = 1\n[[issue]]\nid = 'narrow'\nfilter = 'm=11 k>=33'\nkind = 'mismatch'\n"
        "[[issue]]\nid = 'wide'\nfilter = 'k>=33'\nkind = 'mismatch'\n");
  write("gemmfuzz-corpus/a.toml", "format = 1\nkind = 'mismatch'\ncase = 'gemm m=3 k=33'\n");
  write("gemmfuzz-corpus/b.toml", "format = 1\nkind = 'mismatch'\ncase = 'gemm m=11 k=33'\n");
  const ProcessResult run =
      on_netlib("fuzz --profile small --cases 1 --json --known known.toml --plant lost_last_term");
  EXPECT_THAT(run.each("findings", "known_issue"), ElementsAre("wide", "narrow"));
  EXPECT_THAT(run.each("findings", "entry"), ElementsAre("gemmfuzz-corpus/a.toml", "gemmfuzz-corpus/b.toml"));
}

TEST_F(CliTest, FindingStaysNewInLaterRuns) {
  ASSERT_EQ(on_netlib(kShortFuzzRun + std::string("--plant crash")).status, 1);
  EXPECT_THAT(read("gemmfuzz-corpus/coverage/cblas.tsv"), HasSubstr("gemm"));
  const ProcessResult next = on_netlib("fuzz --profile small --cases 1 --json --plant crash");
  EXPECT_EQ(next.status, 1);
  EXPECT_EQ(next.json()["findings"][0]["replayed"], true);
  EXPECT_THAT(list_entries("gemmfuzz-corpus"), SizeIs(1));
}

TEST_F(CliTest, UnguidedCasesAreIndependentOfJobAndShardCounts) {
  const auto get_statistics = [&](const std::string& options) {
    return on_netlib("fuzz --no-guidance --no-replay --profile small --seed 5 --json " + options)
        .json()["tallies"]["by_routine"];
  };
  const Json unsharded = get_statistics("--cases 1200 --jobs 1");
  EXPECT_EQ(get_statistics("--cases 1200 --jobs 4"), unsharded);
  for (int shard = 0; shard < 3; ++shard)
    get_statistics(fmt::format("--cases 400 --shard {0}/3 --report shard{0}", shard));
  EXPECT_EQ(gemmfuzz("merge shard0 shard1 shard2 --json").json()["tallies"]["by_routine"], unsharded);
}

TEST_F(CliTest, MergeCombinesFindingsAndDetectsMissingShard) {
  for (int shard = 0; shard < 3; ++shard)
    on_netlib(
        fmt::format("{0}--plant lost_last_term --shard {1}/3 --report shard{1} --corpus own{1}", kShortFuzzRun, shard));
  const ProcessResult all = gemmfuzz("merge shard* shard1 --json --report merged");
  EXPECT_EQ(all.status, 1);
  EXPECT_EQ(all.json()["cases"], 15000);
  EXPECT_THAT(all.each("findings", "case"), ElementsAre("gemm type=f32 m=3 n=1 k=33"));
  EXPECT_THAT(list_entries("gemmfuzz-corpus"), SizeIs(1));
  const ProcessResult incomplete = gemmfuzz("merge shard0 shard2");
  EXPECT_EQ(incomplete.status, 3);
  EXPECT_THAT(incomplete.out, HasSubstr("shard 1/3 is missing"));
  EXPECT_EQ(gemmfuzz("merge shard0 merged").status, 2);
}

TEST_F(CliTest, CompareReportsChangesBetweenTwoLibraries) {
  const std::string options = " --target cblas --profile small --only 'op=gemm type=f32' --cases 3000 --seed 6 --json";
  const ProcessResult run =
      gemmfuzz("compare " + faulty_blas("lost_term-unwritten") + " " + faulty_blas("lost_term-crash") + options);
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.each("new", "case"), ElementsAre("gemm type=f32 m=1 n=12 k=2"));
  EXPECT_THAT(run.each("fixed", "case"), ElementsAre("gemm type=f32 m=17 n=1 k=1"));
  EXPECT_THAT(run.each("unchanged", "case"), ElementsAre("gemm type=f32 m=3 n=1 k=33"));
  const std::string buggy = faulty_blas("lost_term-crash");
  EXPECT_EQ(gemmfuzz("compare " + buggy + " " + buggy + options).status, 0);
}

TEST_F(CliTest, CompareCountsAMissingRoutineAsNewlyUnsupported) {
  const ProcessResult run =
      gemmfuzz("compare " REFERENCE_BLAS " " + faulty_blas("sound") +
               " --target cblas --profile small --only 'op=gemm type=f32,f64' --cases 500 --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.json()["new"], IsEmpty());
  EXPECT_THAT(run.each("newly_unsupported", "case"), ElementsAre(HasSubstr("type=f64")));
}

TEST_F(CliTest, CompareReadsTwoReportsOfTheSameCases) {
  on_netlib(kShortFuzzRun + std::string("--no-guidance --report old --corpus a"));
  on_netlib(kShortFuzzRun + std::string("--no-guidance --report new --corpus b --plant lost_last_term"));
  on_netlib("fuzz --profile small --cases 50 --seed 99 --no-guidance --report other");
  EXPECT_THAT(gemmfuzz("compare old new --json").each("new", "case"), ElementsAre("gemm type=f32 m=3 n=1 k=33"));
  const ProcessResult reversed = gemmfuzz("compare new old --json");
  EXPECT_EQ(reversed.status, 0);
  EXPECT_THAT(reversed.each("fixed", "kind"), ElementsAre("mismatch"));
  const ProcessResult incompatible = gemmfuzz("compare old other");
  EXPECT_EQ(incompatible.status, 2);
  EXPECT_THAT(incompatible.err, HasSubstr("--seed"));
}

TEST_F(CliTest, ReportRendersOfflineAndEscapesMarkup) {
  const std::string hostile = "</script><img src=x onerror=alert(1)>]]>&";
  write("known.toml", fmt::format("format = 1\n[[issue]]\nid = '{}'\nfilter = 'op=gemv'\nkind = 'crash'\n", hostile));
  ASSERT_EQ(on_netlib(kShortFuzzRun + std::string("--known known.toml --plant unwritten_tail --report report")).status,
            1);
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file("report/junit.xml"));
  EXPECT_THAT(junit.select_node("//failure").node().text().get(),
              HasSubstr("gemmfuzz run 'gemm type=f32 m=17 n=1 k=1'"));
  EXPECT_EQ(junit.select_node("//testcase[skipped]").node().attribute("name").value(), hostile);
  EXPECT_THAT(read("report/summary.md"), AllOf(HasSubstr("1 new finding"), Not(HasSubstr("<img"))));

  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "Chromium is not installed";
  const std::string page = shell(fmt::format("chromium --headless --disable-gpu --no-first-run "
                                             "--disable-background-networking --disable-component-update "
                                             "--user-data-dir=$PWD/browser {} --dump-dom file://$PWD/report/index.html",
                                             geteuid() == 0 ? "--no-sandbox" : ""))
                               .out;
  ASSERT_THAT(page, HasSubstr("<main>"));
  EXPECT_THAT(page.substr(page.rfind("<main>")),
              AllOf(HasSubstr("<dd>gemm type=f32 m=17 n=1 k=1</dd>"), HasSubstr("&lt;img src=x"),
                    Not(HasSubstr("<img")), HasSubstr("class=\"picture\""), HasSubstr("<th>gemv_strided</th>"),
                    ::testing::ContainsRegex("came to their bounds\" width=\"[1-9]")));
}

}  // namespace
}  // namespace gemmfuzz
