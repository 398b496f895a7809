#include "findings/corpus_entry.h"
#include "findings/untraced_issues.h"
#include "harness.h"
#include "model/emulation.h"
#include "target/cuda_environment.h"
#include "target/library_search.h"

namespace gemmfuzz {
namespace {

using LibrarySearch = CliTest;
using ::testing::EndsWith;

TEST_F(LibrarySearch, FindsCublasAndItsCuptiInEachKindOfRoot) {
  const std::string site = "my [env]/lib/python3.12/site-packages";
  write(site + "/nvidia/cublas/lib/libcublas.so.12", "");
  write(site + "/nvidia/cuda_cupti/lib/libcupti.so.12", "");
  write("conda/lib/libcublas.so.13", "");
  write("conda/lib/libcupti.so.13", "");
  write("toolkit/targets/sbsa-linux/lib/libcublas.so.13", "");
  write("toolkit/extras/CUPTI/lib64/libcupti.so.13", "");
  for (const std::string& root : {std::string("my [env]"), site, std::string("conda/"), std::string("toolkit")}) {
    const std::vector<std::string> candidates = get_cublas_candidates(root);
    ASSERT_THAT(candidates, ElementsAre(HasSubstr(root)));
    EXPECT_THAT(get_cupti_candidates(candidates[0]).front(), HasSubstr(root));
  }
}

TEST_F(LibrarySearch, PrefersWheelsAndNewerVersions) {
  write("conda/lib/libcublas.so.13", "");
  write("conda/lib/python3.13/site-packages/nvidia/cublas/lib/libcublas.so.12", "");
  write("conda/lib/python3.13/site-packages/nvidia/cu13/lib/libcublas.so.13", "");
  EXPECT_THAT(get_cublas_candidates("conda"),
              ElementsAre(HasSubstr("cu13"), EndsWith(".12"), HasSubstr("conda/lib/libcublas")));
}

TEST_F(LibrarySearch, UsesTheBaseInterpreterOnlyIfTheVirtualenvIncludesIt) {
  write("base/local/lib/python3.12/dist-packages/nvidia/cu13/lib/libcublas.so.13", "");
  const std::string home = "home = " + fs::absolute("base/bin").string();
  write("venv/pyvenv.cfg", home + "\ninclude-system-site-packages = false\n");
  EXPECT_THAT(get_exception_message([] { get_cublas_candidates("venv"); }), HasSubstr("no libcublas in venv"));
  write("venv/pyvenv.cfg", home + "\ninclude-system-site-packages = true\n");
  EXPECT_THAT(get_cublas_candidates("venv"), ElementsAre(HasSubstr("dist-packages")));
}

TEST(ToolkitVersions, FollowTheCublasVersion) {
  EXPECT_EQ(get_toolkit_version("13.1.0"), "13.0");
  EXPECT_EQ(get_toolkit_version("13.8.0"), "13.4");
  EXPECT_EQ(get_toolkit_version("13.11.0"), "13.5");
  EXPECT_EQ(get_toolkit_version("13.99.0"), "13.x");
}

TEST(EmulationWorkspace, IsBoundedPerCallOnlyWhereCublasOwnsThePool) {
  const auto bound = [](const char* line, const char* version) {
    return bound_unlimited_emulation_bytes(parse_call_line(line), {.version = version, .compute_capability = 90});
  };
  const char* const large = "gemm_strided type=f64 m=64 n=64 k=64 batch=20000 math=fixed_point";
  EXPECT_EQ(bound(large, "13.7.0"), 0);
  EXPECT_GT(bound(large, "13.8.0"), kMaxEmulationWorkspaceBytes);
  EXPECT_GT(bound(large, "13.11.0"), kMaxEmulationWorkspaceBytes);
  EXPECT_LT(bound("gemm type=f64 m=256 n=256 k=256 math=fixed_point", "13.8.0"), 256 * kMiB);
  EXPECT_EQ(bound("gemm_strided type=f64 m=64 n=64 k=64 batch=20000", "13.8.0"), 0);
}

TEST(KnownIssues, MatchTheirEntriesWithoutKernelTracing) {
  const std::vector<KnownIssue> bundled = read_known_issues(get_bundled_path("known-issues.toml"));
  const TargetInfo target_info{.target = "cublas", .version = "13.1.0", .compute_capability = 90};
  const std::vector<KnownIssue> adapted = adapt_to_kernel_tracing(bundled, target_info);
  for (const fs::path& path : list_entries(get_bundled_path("corpus") / "cublas")) {
    CorpusEntry entry = read_entry(path);
    entry.verdict.kernels.clear();
    EXPECT_NE(find_known_issue(adapted, target_info, entry.calls, entry.verdict), nullptr) << path;
  }
  // This call is in the filter of split-depth-tail, which only the kernel's name makes narrow.
  EXPECT_EQ(
      find_known_issue(adapted, target_info, parse_case("gemm type=bf16 m=4096 n=4096 k=257"), {VerdictKind::mismatch}),
      nullptr);
}

}  // namespace
}  // namespace gemmfuzz
