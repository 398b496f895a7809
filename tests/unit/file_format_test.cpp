// The files in fixtures/format-1 were written by the first release. Every later release must read them without loss.

#include <fmt/format.h>

#include "bench/regimes.h"
#include "bench/regressions.h"
#include "findings/corpus_entry.h"
#include "findings/known_issues.h"
#include "fuzz/feedback/coverage_map.h"
#include "harness.h"
#include "oracle/call_expectation.h"
#include "report/report_directory.h"
#include "report/result_json.h"
#include "support/shared_memory.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

class Format1 : public CliTest {
 protected:
  void SetUp() override {
    CliTest::SetUp();
    fs::copy(SOURCE_DIR "/tests/fixtures/format-1", ".", fs::copy_options::recursive);
  }
};

TEST_F(Format1, EntriesPreserveAllLinesAndInputData) {
  ASSERT_THAT(list_entries("corpus"), SizeIs(4));
  for (const fs::path& path : list_entries("corpus")) {
    const CorpusEntry entry = read_entry(path);
    EXPECT_EQ(entry.input_data_hash, compute_input_data_hash(entry.calls)) << path;
    const std::string original = read(path);
    const std::string rewritten = print(entry);
    for (const std::string_view line : split(original, "\n"))
      EXPECT_THAT(rewritten, HasSubstr(std::string(line) + "\n")) << path;
  }
}

TEST_F(Format1, EntriesReproduceTheirFailures) {
  const ProcessResult run = on_netlib(
      "replay corpus --json --timeout 100ms --plant crash --plant stale_state --plant refuses_valid --plant hang");
  EXPECT_THAT(run.each("results", "standing"), AllOf(SizeIs(4), ::testing::Each("reproduced")));
}

TEST_F(Format1, ReportPreservesAllMembersAndValues) {
  const Json original = Json::parse(read("report/summary.json")).flatten();
  const Json rewritten = result_to_json(read_report("report")).flatten();
  ASSERT_GT(original.size(), 100U);
  for (const auto& [pointer, value] : original.items()) {
    ASSERT_TRUE(rewritten.contains(pointer)) << pointer;
    // These two are generated again from the entry, and may gain fields and options.
    if (pointer.ends_with("/toml") || pointer.ends_with("/command")) continue;
    EXPECT_EQ(rewritten[pointer], value) << pointer;
  }
  EXPECT_THAT(gemmfuzz("merge report --corpus merged --json").each("findings", "known_issue"),
              UnorderedElementsAre("lost-term", ""));
}

TEST_F(Format1, ReadsKnownIssuesRegimesCoverageAndBenchResults) {
  EXPECT_EQ(on_netlib("run 'gemm m=3 k=33' --plant lost_last_term --known known-issues.toml").status, 0);
  EXPECT_THAT(read_regimes("regimes.toml", "cublas"), SizeIs(9));
  EXPECT_THAT(parse_measurements(read_json("bench.json")), SizeIs(1));
  const SharedMemory<CoverageMap> coverage;
  coverage->load(read("corpus/coverage/cblas.tsv"));
  EXPECT_EQ(coverage->save(), read("corpus/coverage/cblas.tsv"));
}

TEST_F(Format1, EachCommandStillPrintsEveryJsonMember) {
  fs::copy_file("triage.log", "log");
  for (const Json& command : Json::parse(read("json-members.json"))) {
    const std::string arguments = command.at("arguments");
    const Json output = gemmfuzz(arguments + (arguments.starts_with("merge") ? "" : netlib()) + " --json").json();
    for (const std::string member : command.at("members"))
      EXPECT_TRUE(output.contains(Json::json_pointer(member))) << arguments << ": " << member;
  }
}

}  // namespace
}  // namespace gemmfuzz
