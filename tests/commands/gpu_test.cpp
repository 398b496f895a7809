#include "harness.h"

namespace gemmfuzz {
namespace {

class Gpu : public CliTest {
 protected:
  void SetUp() override {
    CliTest::SetUp();
    const ProcessResult probe = gemmfuzz("run gemm");
    for (const char* reason :
         {"no NVIDIA driver is installed", "no CUDA-capable device", "built without the CUDA Toolkit"}) {
      if (probe.err.contains(reason)) GTEST_SKIP() << probe.err;
    }
    ASSERT_EQ(probe.status, 0) << probe.err;
  }
};

TEST_F(Gpu, PassesTheFieldReports) {
  EXPECT_EQ(gemmfuzz("replay --no-known " SOURCE_DIR "/corpus/field-reports").status, 0);
}

TEST_F(Gpu, DetectsEveryInjectedFault) {
  const ProcessResult run = gemmfuzz("selftest --seed 1 --json");
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_THAT(run.each("faults", "outcome"), ::testing::Each("caught"));
}

TEST_F(Gpu, CountsMismatchesInPeriodicRuns) {
  for (const auto& [sizes, expected_text] : {std::pair{"m=64 n=70000", "285760 of"},
                                             {"m=3 n=900000 ldc=5", "2503395 of"},
                                             {"m=33 n=65600", "2145 of"},
                                             {"m=2049 n=66000 ldc=2051", "952785 of"}}) {
    const ProcessResult run = gemmfuzz(std::string("run --plant grid_limit 'gemm type=f16 k=2 ") + sizes + "'");
    EXPECT_THAT(run.out, HasSubstr(expected_text));
  }
}

TEST_F(Gpu, RecordsExplicitAlgorithmWhenRandomAlgorithmHangs) {
  const ProcessResult run = gemmfuzz(
      "fuzz --only 'op=lt type=f16 tweak>0 m>=200 n>=8 k>=200 batch=1' --profile small --no-replay --max-findings 1 "
      "--jobs 1 --seed 1 --timeout 1s --plant "
      "'hang:m>=200' --json");
  const Json finding = run.json()["findings"].back();
  EXPECT_EQ(finding["kind"], "hang");
  EXPECT_THAT(finding["case"].get<std::string>(), Not(HasSubstr("tweak")));
  EXPECT_EQ(gemmfuzz("repro " + finding["entry"].get<std::string>()).status, 0);
}

TEST_F(Gpu, ReportsKernelsAndAlgorithm) {
  const Json result = gemmfuzz("run 'lt type=f16 m=256 n=256 k=256' --json").json()["results"][0];
  EXPECT_EQ(result["kind"], "pass");
  EXPECT_THAT(result["kernels"], Not(IsEmpty()));
  EXPECT_THAT(result["algorithm"].get<std::string>(), HasSubstr("algo_id="));
}

TEST_F(Gpu, AllowsForTheTf32Override) {
  EXPECT_EQ(shell("NVIDIA_TF32_OVERRIDE=1 " + program() + "run 'gemm m=256 n=256 k=256 data=precision'").status, 0);
}

}  // namespace
}  // namespace gemmfuzz
