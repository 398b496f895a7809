#include <fmt/format.h>
#include <gnu/libc-version.h>

#include "harness.h"
#include "support/version.h"

namespace gemmfuzz {
namespace {

class Installation : public CliTest {
 protected:
  void install(const std::string& prefix) {
    const ProcessResult installed = shell("cmake --install " BUILD_DIR " --prefix \"$PWD\"/" + prefix);
    ASSERT_EQ(installed.status, 0) << installed.err;
  }
};

TEST_F(Installation, EachPackageRunsOutsideTheCheckoutWithItsBundledFiles) {
  const ProcessResult packed = shell("cpack --config " BUILD_DIR
                                     "/CPackConfig.cmake -B $PWD/out && dpkg-deb -x out/*.deb deb && mkdir tar && "
                                     "tar -xf out/*.tar.gz -C tar --strip-components=1");
  ASSERT_EQ(packed.status, 0) << packed.out << packed.err;
  install("plain");
  for (const std::string prefix : {"deb/usr", "tar", "plain"}) {
    const ProcessResult run = shell(prefix + "/bin/gemmfuzz fuzz --profile small --cases 100 --json" + netlib());
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, HasSubstr("loaded " REFERENCE_BLAS));
    EXPECT_THAT(run.each("replayed", "path"), Contains(HasSubstr(prefix + "/share/gemmfuzz/corpus")));
    EXPECT_THAT(read(prefix + "/share/doc/gemmfuzz/THIRD_PARTY_NOTICES.txt"), HasSubstr("Google Benchmark"));
  }
  EXPECT_THAT(shell("dpkg-deb -f out/*.deb Depends").out, ::testing::MatchesRegex("libc6 \\(>= [0-9.]+\\)\n"));
}

TEST_F(Installation, NeedsOnlyGlibc234) {
  EXPECT_EQ(shell("readelf -d " GEMMFUZZ_PROGRAM " | grep NEEDED | grep -v -E 'lib[cm][.]so|ld-linux'").out, "");
  // From 2.38, glibc's headers redirect strtol and scanf to new symbols.
  if (is_version_at_least(gnu_get_libc_version(), {2, 38}))
    GTEST_SKIP() << "portable packages are built on an older glibc";
  EXPECT_EQ(shell("readelf -V " GEMMFUZZ_PROGRAM " | grep -o 'GLIBC_2[0-9.]*' | sort -V | tail -1").out,
            "GLIBC_2.34\n");
}

TEST_F(Installation, ExitsWith3WithoutItsBundledFiles) {
  for (const std::string name : {"corpus", "known-issues.toml"}) {
    install("prefix");
    fs::remove_all("prefix/share/gemmfuzz/" + name);
    const ProcessResult run = shell("prefix/bin/gemmfuzz fuzz --profile small --cases 10" + netlib());
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.out + run.err, HasSubstr(name + " is missing"));
  }
}

TEST_F(Installation, DefaultsToTheCublasOfItsOwnEnvironmentOnlyIfPipInstalledIt) {
  const std::string site = "venv/lib/python3.12/site-packages/";
  install("venv");
  fs::create_directories(site + "nvidia/cu13/lib");
  fs::copy_file(OLD_DRIVER, site + "nvidia/cu13/lib/libcublas.so.13");
  const auto get_loaded_library = [&] {
    return shell("venv/bin/gemmfuzz doctor --no-run --json").each("checks", "found").at(0);
  };
  EXPECT_THAT(get_loaded_library(), Not(HasSubstr(site)));
  EXPECT_THAT(shell("VIRTUAL_ENV=venv venv/bin/gemmfuzz doctor --no-run | grep 'other libcublas'").out,
              HasSubstr(site));
  fs::create_directories(site + "gemmfuzz-0.1.0.dist-info");
  EXPECT_THAT(get_loaded_library(), HasSubstr(site));
}

TEST_F(Installation, ReportsDriverOlderThanLinkedRuntime) {
  if (CUDA_RUNTIME_VERSION == 0) GTEST_SKIP() << "this build has no cublas target";
  fs::copy_file(OLD_DRIVER, "libcuda.so.1");
  const ProcessResult doctor = shell("LD_LIBRARY_PATH=$PWD " + program() + "doctor");
  EXPECT_EQ(doctor.status, 3);
  EXPECT_THAT(doctor.out,
              AllOf(HasSubstr("PROBLEM CUDA runtime"), HasSubstr("Upgrade the driver"), Not(HasSubstr("free some"))));
}

TEST_F(Installation, RejectsCblasWith64BitIntegers) {
  for (const char* library : {MULTIARCH_DIR "/blas64/libblas64.so.3", MULTIARCH_DIR "/blis64-serial/libblis64.so.4"}) {
    if (!fs::exists(library)) GTEST_SKIP() << library << " is not installed";
    const ProcessResult run = gemmfuzz(fmt::format("run gemm --target cblas --library {}", library));
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("64-bit integers"));
  }
}

TEST_F(Installation, BuildScriptSuggestsUpgradeForOldCmake) {
  write("bin/cmake", "#!/bin/sh\necho cmake version 3.28.3\n");
  const ProcessResult build = shell("chmod +x bin/cmake; PATH=$PWD/bin:$PATH " SOURCE_DIR "/scripts/build");
  EXPECT_EQ(build.status, 3);
  EXPECT_THAT(build.err, AllOf(HasSubstr("found 3.28.3"), HasSubstr("pip install 'cmake>=")));
}

}  // namespace
}  // namespace gemmfuzz
