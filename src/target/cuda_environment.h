#pragma once

#include <array>
#include <string>
#include <vector>

namespace gemmfuzz {

/// The result of one environment check. The check failed if `fix` is not empty.
struct EnvironmentCheck {
  std::string subject, found, fix;
};

inline constexpr std::array kNumericsVariables = {"NVIDIA_TF32_OVERRIDE",
                                                  "CUBLAS_EMULATE_SINGLE_PRECISION",
                                                  "CUBLAS_EMULATE_DOUBLE_PRECISION",
                                                  "CUBLAS_EMULATION_STRATEGY",
                                                  "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT",
                                                  "CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK",
                                                  "CUBLAS_WORKSPACE_CONFIG"};

/// Formats a CUDA version number: 13020 gives "13.2".
std::string cuda_version_text(int number);

/// Returns the fix for a driver that is older than `runtime_version`, the CUDA runtime linked into this program.
std::string format_driver_upgrade_advice(int runtime_version);

/// Returns the CUDA Toolkit version for `cublas_version`, such as "13.0" for 13.1.0. cuBLAS does not report it.
std::string get_toolkit_version(std::string_view cublas_version);

/// Checks the CUDA libraries that a program would load, the driver and the GPU. Any of them may be missing.
std::vector<EnvironmentCheck> check_cuda_environment(const std::string& library, int device);

}  // namespace gemmfuzz
