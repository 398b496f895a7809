#include <fmt/format.h>

#include "findings/corpus_entry.h"
#include "harness.h"

namespace gemmfuzz {
namespace {

/// Compiles and runs the program by the command in its first line.
constexpr const char* kBuildAndRun =
    "export LIBRARY_PATH=$PWD LD_LIBRARY_PATH=$PWD; eval \"$(head -1 repro.cpp | cut -c4-)\"";

class Repro : public CliTest, public ::testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(Repro, FailsIfAndOnlyIfBugIsPresent) {
  const auto [bug, line] = GetParam();
  const std::string library = faulty_blas(bug);
  const ProcessResult found =
      gemmfuzz(fmt::format("shrink '{}' --target cblas --library {} --timeout 300ms --json", line, library));
  const std::string entry = found.each("findings", "entry").at(0);
  const std::string source = gemmfuzz("repro " + entry).out;
  EXPECT_THAT(source, Not(HasSubstr(fs::current_path().string())));
  write("repro.cpp", source);
  const ProcessResult failing = shell(kBuildAndRun);
  ASSERT_TRUE(fs::exists("repro")) << failing.err;
  EXPECT_NE(failing.status, 0);
  EXPECT_EQ(!failing.out.contains("expected"), is_fatal(read_entry(entry).verdict.kind)) << failing.out;

  fs::remove(library);
  fs::create_symlink(REFERENCE_BLAS, library);
  EXPECT_EQ(shell("LD_LIBRARY_PATH=$PWD ./repro").status, 0) << "with the library fixed";
  fs::remove(library);
  write("repro.cpp", gemmfuzz(fmt::format("repro '{}' --target cblas --library {}",
                                          found.each("findings", "nearest_passing")[0], faulty_blas(bug)))
                         .out);
  EXPECT_EQ(shell(kBuildAndRun).status, 0) << "the nearest passing case";
}

INSTANTIATE_TEST_SUITE_P(Each, Repro,
                         ::testing::Values(std::pair{"lost_term", "gemm_grouped m=43 n=5 k=99 batch=2 groups=2"},
                                           std::pair{"unwritten", "gemm m=41 n=3"},
                                           std::pair{"stray_write", "gemm m=4 n=4 ldc=9"},
                                           std::pair{"over_read", "gemm m=64 k=9"}, std::pair{"crash", "gemm n=20 k=6"},
                                           std::pair{"hang", "gemm m=8 n=4"},
                                           std::pair{"stale", "gemm alpha=-1; gemm m=20"},
                                           std::pair{"unsteady", "gemm k=50 twice=1 data=random"}),
                         [](const auto& test) { return std::string(test.param.first); });

TEST_F(CliTest, ReproRejectsFailingCallWithUnresolvedAlgorithmSeed) {
  const ProcessResult run = on_netlib("repro 'lt tweak=5; gemm'");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("draws no algorithm"));
}

TEST_F(CliTest, ReproPassesOnEveryCblasOperation) {
  write("repro.cpp", gemmfuzz("repro 'gemm type=c64 transa=C m=30 n=20 k=40 beta=2 beta_im=1 data=random; gemv "
                              "type=c32 m=40 n=9 incx=-2 incy=3; "
                              "gemm_strided m=5 n=5 k=5 batch=4 strideA=3 strideC=3000000000; gemv_batched type=f64 "
                              "trans=T m=9 n=70 batch=9 data=special; "
                              "gemm_grouped m=19 k=3 batch=2 groups=3 m2=4 n2=0 alpha2=2; gemv m=3 n=0' --target cblas")
                         .out);
  const ProcessResult run = shell(kBuildAndRun);
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(CliTest, ReproCompilesForEveryCublasOperation) {
  if (shell("command -v nvcc").status != 0) GTEST_SKIP() << "the CUDA Toolkit is not installed";
  write(
      "repro.cpp",
      gemmfuzz(
          "repro 'gemm type=f16 compute=f16 graph=1; gemm type=c32 api=3m index=64; gemm type=bf16 api=typed_ex "
          "null=alpha; "
          "gemm_strided type=i8 algo=3; gemm_batched type=c64 scalars=device workspace=0 dirty=1; gemm_grouped "
          "type=f64 groups=2 stream=1; "
          "gemm_grouped type=bf16 index=64; gemv transa=9; gemv_strided type=f16 out=f32; gemv_batched type=bf16; gemm "
          "type=f64 math=fixed_point mantissa_bits=55; "
          "lt type=e4m3 out=e4m3 amax=1 epilogue=gelu_aux_bias type_aux=e4m3 scale_aux=2; lt type=e5m2 scaling=outer; "
          "lt orderA=row pointer_arrays=1 inplace=0 batch=2; lt type=f64 compute=fixed_point eager=1 heuristic=2; "
          "lt epilogue=drelu_bgrad algo_id=21 tile=15 cluster=2 twice=1; lt heuristic=implicit scalars=vectors'")
          .out);
  const ProcessResult compiled =
      shell("cp repro.cpp repro.cu; eval \"$(head -1 repro.cu | cut -c4- | cut -d'&' -f1)\"");
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

TEST_F(CliTest, ReproKeepsStoredTextInItsComments) {
  write("e.toml",
        "format = 1\nkind = 'crash'\ncase = 'gemm'\n[failure]\ndetail = \"a\\n#error b \\\\\"\n[environment]\ntarget = "
        "'cblas'\n");
  write("repro.cpp", gemmfuzz("repro e.toml").out);
  EXPECT_EQ(shell(kBuildAndRun).status, 0);
}

}  // namespace
}  // namespace gemmfuzz
