// Parses messages that indicate an environment error or a fault in an earlier kernel.

#include <ranges>

#include "log_formats.h"

namespace gemmfuzz {
namespace {

struct EnvironmentErrorPattern {
  const char *pattern, *description, *advice;
};

constexpr std::array kEnvironmentErrors = {
    EnvironmentErrorPattern{
        R"(thread:\[\d+,\d+,\d+\]Assertion|device-sideasserttriggered)",
        "a kernel failed an assertion, which makes every later CUDA call fail",
        "Fix that assertion, which is often an index out of range. CUDA_LAUNCH_BLOCKING=1 shows where it comes from."},
    EnvironmentErrorPattern{
        "CUDA_ERROR_OUT_OF_MEMORY|CUDAoutofmemory|CUDAerror:outofmemory|cudaMallocfailed:outofmemory|"
        "ranoutofmemorytryingto",
        "the GPU ran out of memory",
        "Use less memory, or stop what else holds it. cuBLAS needs room for its handle and its kernels."},
    EnvironmentErrorPattern{
        "invalidvaluefor--gpu-architecture|nokernelimageisavailable|isnotcompatiblewiththecurrentPyTorch",
        "the toolkit does not know this GPU's architecture",
        "Install a build for a CUDA Toolkit that supports the GPU. `gemmfuzz doctor` says what the installed one "
        "supports."},
    EnvironmentErrorPattern{"driverversionisinsufficient", "the driver is older than the toolkit needs",
                            "Upgrade the NVIDIA driver."},
};

void read_environment_error(const LogRecord& record, ParsedLogBuilder& builder) {
  static const std::array patterns = {RE2(kEnvironmentErrors[0].pattern), RE2(kEnvironmentErrors[1].pattern),
                                      RE2(kEnvironmentErrors[2].pattern), RE2(kEnvironmentErrors[3].pattern)};
  static_assert(kEnvironmentErrors.size() == std::tuple_size_v<decltype(patterns)>);
  for (const auto& [error, pattern] : std::views::zip(kEnvironmentErrors, patterns)) {
    if (re2::StringPiece text = record.piece(); RE2::Consume(&text, pattern))
      builder.add_diagnostic(LogDiagnostic::Category::environment, error.description, error.advice);
  }
}

}  // namespace

LogFormat environment_format() {
  return {join_patterns(kEnvironmentErrors, &EnvironmentErrorPattern::pattern), read_environment_error};
}

}  // namespace gemmfuzz
