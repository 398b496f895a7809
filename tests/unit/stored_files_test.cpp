#include <fmt/format.h>

#include "findings/finding.h"
#include "findings/known_issues.h"
#include "harness.h"
#include "oracle/call_expectation.h"
#include "report/report_directory.h"

namespace gemmfuzz {
namespace {

// An entry's input data is generated from its case alone. A change here changes what every stored entry tests.
TEST(StoredFiles, InputDataMatchesGoldenHashes) {
  const std::vector<std::pair<const char*, std::uint64_t>> golden = {
      {"gemm type=f32 m=100 n=50 k=300 beta=1", 0x3306f8936f92a38},
      {"gemm type=bf16 m=64 n=64 k=9000 data=dense seed=3", 0x89d0c7a2e756d551},
      {"gemm_strided type=c64 m=20 n=20 k=20 batch=9 data=random seed=7", 0x418b945a53c34e00},
      {"gemv type=f64 m=33 n=70 data=precision seed=2", 0x29341ba3c9e47547},
      {"gemm type=f16 m=30 n=30 k=30 data=special seed=4", 0x624e3fba4dd0b0d3},
      {"gemm_grouped type=f32 m=20 k=20 batch=2 groups=3 m2=7 k2=40", 0x480a3531532d1ecc},
      {"lt type=e4m3 transa=T m=256 n=256 k=512 scaling=block_a", 0xf577f7bfea6f98f7},
      {"lt type=f16 m=40 n=40 k=40 epilogue=drelu_bgrad scalars=vectors beta=2", 0x7c3a398f5a057346},
  };
  for (const auto& [line, hash] : golden)
    EXPECT_EQ(compute_input_data_hash(parse_case(line)), hash)
        << fmt::format("{{\"{}\", {:#x}}}", line, compute_input_data_hash(parse_case(line)));
}

TEST(StoredFiles, BundledEntriesMatchInputHashAndKnownIssue) {
  const std::vector<KnownIssue> issues = read_known_issues(SOURCE_DIR "/data/known-issues.toml");
  std::set<std::string> covered_issue_ids;
  for (const fs::path& path : list_entries(SOURCE_DIR "/corpus")) {
    const CorpusEntry entry = read_entry(path);
    EXPECT_EQ(print(parse_entry(print(entry), path)), print(entry));
    if (!is_failure(entry.verdict.kind)) continue;
    EXPECT_EQ(entry.input_data_hash, compute_input_data_hash(entry.calls)) << path;
    const KnownIssue* const issue = find_known_issue(issues, entry.target_info, entry.calls, entry.verdict);
    ASSERT_NE(issue, nullptr) << path;
    covered_issue_ids.insert(issue->id);
    EXPECT_EQ(issue->signs.causes.empty(), std::ranges::none_of(issue->kinds, is_fatal)) << issue->id;
  }
  const std::string documented = read_file(SOURCE_DIR "/docs/bugs.md", 1 << 20);
  for (const KnownIssue& issue : issues) {
    EXPECT_NE(covered_issue_ids.contains(issue.id), issue.is_historical) << issue.id;
    EXPECT_THAT(documented, HasSubstr(issue.id));
  }
}

TEST(StoredFiles, ReadsFormat1Report) {
  const RunResult result = read_report(SOURCE_DIR "/tests/fixtures/report-format-1");
  EXPECT_EQ(result.plan.seed, 1U);
  EXPECT_GT(result.statistics.total().checked, 0);
  ASSERT_THAT(result.findings, SizeIs(1));
  EXPECT_EQ(print(result.findings[0].entry.calls), "gemm type=f32 m=3 n=1 k=33");
  EXPECT_EQ(result.findings[0].entry.input_data_hash, compute_input_data_hash(result.findings[0].entry.calls));
}

TEST(StoredFiles, DerivesMissingFatalCauseFromDetail) {
  for (const auto& [detail, cause] :
       {std::pair{"the process died of SIGFPE", "SIGFPE"},
        {"the library ended the process with status 7", "exit_7"},
        {"the call did not return in time", "timeout"},
        {"misaligned address (cudaErrorMisalignedAddress)", "cudaErrorMisalignedAddress"}}) {
    EXPECT_EQ(parse_entry(fmt::format("format = 1\nkind = 'crash'\ncase = 'gemm'\n[failure]\ndetail = '{}'", detail),
                          "e.toml")
                  .verdict.cause.name,
              cause);
  }
}

TEST(KnownIssues, RejectAnEmptyIdAnImpossibleDateAndAnUnknownCause) {
  const auto get_error = [](const std::string& fields) {
    return get_exception_message(
        [&] { parse_known_issues("format = 1\n[[issue]]\nfilter = 'k>=9'\nkind = 'crash'\n" + fields, "k.toml"); });
  };
  EXPECT_THAT(get_error("id = ''"), HasSubstr("empty"));
  EXPECT_THAT(get_error("id = 'a'\nexpires = '2027-02-31'"), HasSubstr("no such day"));
  EXPECT_THAT(get_error("id = 'a'\ncause = 'segfault'"), HasSubstr("SIGSEGV"));
}

TEST(StoredFiles, ErrorsNameFieldAndCorrection) {
  const auto get_error = [](const char* text) { return get_exception_message([&] { parse_entry(text, "e.toml"); }); };
  EXPECT_THAT(get_error("format = 2"), HasSubstr("upgrade"));
  EXPECT_THAT(get_error("format = 1\nkind = 'pass'"),
              AllOf(HasSubstr("e.toml"), HasSubstr("case"), HasSubstr("missing")));
  EXPECT_THAT(get_error("format = 1\nkind = 'pass'\ncase = 'gemm q=1'"), HasSubstr("unknown key"));
  EXPECT_THAT(get_error("format = 1\nknid = 'pass'"), HasSubstr("no such field"));
  EXPECT_THAT(get_error("format = "), HasSubstr("line 1"));
  EXPECT_THAT(get_error("format = 1 é"), HasSubstr("saw 'é'"));
  EXPECT_THAT(get_error("format = 1\n[=failure]"), AllOf(HasSubstr("line 2"), HasSubstr("saw '='")));
  EXPECT_EQ(get_error("\xEF\xBB\xBF"
                      "format = 1\r\n\r\nkind = 'PASS'\r\ncase = 'gemm'\r\n"),
            "");
}

TEST(KnownIssues, ApplyByVersionGpuAndExpiryDate) {
  const auto is_matched = [](const std::string& fields, const char* version, const char* device = "NVIDIA H100 PCIe") {
    const auto issues =
        parse_known_issues("format = 1\n[[issue]]\nid = 'a'\nfilter = 'k>=9'\nkind = 'mismatch'\n" + fields, "k.toml");
    const TargetInfo target_info{.version = version, .device = device, .compute_capability = 90};
    return find_known_issue(issues, target_info, parse_case("gemm k=9"), {VerdictKind::mismatch}) != nullptr;
  };
  EXPECT_TRUE(is_matched("first_version = '12.8'\nlast_version = '13.1'", "13.1.9"));
  EXPECT_FALSE(is_matched("first_version = '12.8'\nlast_version = '13.1'", "13.2.0"));
  EXPECT_FALSE(is_matched("first_version = '12.10'", "12.9.1"));
  EXPECT_TRUE(is_matched("gpus = ['h100']", "13.1.0"));
  EXPECT_TRUE(is_matched("gpus = ['sm_90']", "13.1.0", "NVIDIA H200"));
  EXPECT_FALSE(is_matched("gpus = ['A100']", "13.1.0"));
  EXPECT_TRUE(is_matched("expires = 2999-01-01", "13.1.0"));
  EXPECT_FALSE(is_matched("expires = 2020-01-01", "13.1.0"));
}

TEST(KnownIssues, MatchByKernelOperandAndEarlierCall) {
  const auto matches_failure = [](const std::string& fields, const char* line, const Verdict& verdict) {
    return parse_known_issues("format = 1\n[[issue]]\nid = 'a'\nfilter = 'op=gemv'\nkind = 'mismatch'\n" + fields,
                              "k.toml")[0]
        .matches_failure(parse_case(line), verdict);
  };
  EXPECT_TRUE(matches_failure("kernel = 'splitK'", "gemv", {.kind = VerdictKind::mismatch, .kernels = {"a_splitK_b"}}));
  EXPECT_FALSE(matches_failure("kernel = 'splitK'", "gemv", {.kind = VerdictKind::mismatch, .kernels = {"a_b"}}));
  EXPECT_FALSE(matches_failure("operand = 'amax'", "gemv", {.kind = VerdictKind::mismatch, .operand = "D"}));
  EXPECT_TRUE(matches_failure("spoils_later_calls = true", "gemv; gemm", {.kind = VerdictKind::mismatch, .call = 1}));
  EXPECT_FALSE(matches_failure("", "gemv; gemm", {.kind = VerdictKind::mismatch, .call = 1}));
}

TEST(Deduplication, MergesInstantiationsOfOneKernelTemplate) {
  const auto make_finding = [](const char* line, const char* kernel) {
    Finding result;
    result.entry.id = line;
    result.entry.calls = parse_case(line);
    result.entry.verdict = {.kind = VerdictKind::unwritten, .kernels = {kernel}};
    result.entry.target_info.compute_capability = 90;
    return result;
  };
  const Finding first = make_finding("lt m=2 k=2 inplace=0 alpha=0 beta=1",
                                     "std::enable_if<true, void>::type gemvx::kernel<int, 5>(Params<float>)");
  EXPECT_TRUE(
      are_duplicates(first, make_finding("lt n=2 alpha=0 beta=1 epilogue=bias",
                                         "std::enable_if<!(false), void>::type gemvx::kernel<long, 7>(Params<half>)")));
  EXPECT_FALSE(are_duplicates(first, make_finding("lt type=i8 n=32 inplace=0 ldd=2 beta=1", "void igemm<32>(Params)")));
}

}  // namespace
}  // namespace gemmfuzz
