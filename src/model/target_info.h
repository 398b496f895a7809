#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gemmfuzz {

/// The properties of the library and machine that affect a result.
struct TargetInfo {
  std::string target;
  std::string library;  ///< The path that was loaded.
  std::string version;  ///< The library's version, such as "13.1.0"; empty if it reports none.
  std::string toolkit;  ///< The CUDA Toolkit that a cuBLAS belongs to, such as "13.0".
  std::string device;
  std::string driver;
  int compute_capability = 0;  ///< 90 for Hopper; 0 on a CPU.
  int sm_count = 0;
  bool returns_statuses = true;
  bool is_blas_only = false;  ///< The target supports only the four BLAS types and the features of CBLAS.
  bool has_kernel_tracing = false;
  std::int64_t free_memory = 0;
  std::map<std::string, std::string> environment;  ///< The environment variables that affect numerical results.

  std::string
      implementation;  ///< "cuBLAS", "OpenBLAS", "BLIS", "MKL", "ATLAS" or "Netlib"; empty if it is not recognized.
  bool is_default_library = true;  ///< False if `--library` selected it.

  [[nodiscard]] bool is_gpu() const { return compute_capability > 0; }
};

inline constexpr const char* kMissingKernelNamesNote =
    "CUPTI is not available: guidance has no kernel names, and a known issue that names a kernel applies only near its "
    "own entries";

}  // namespace gemmfuzz
