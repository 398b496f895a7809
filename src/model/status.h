#pragma once

#include <cstdint>
#include <string>

namespace gemmfuzz {

/// The values of cublasStatus_t, which every target returns.
enum class Status : std::int32_t {
  success = 0,
  not_initialized = 1,
  alloc_failed = 3,
  invalid_value = 7,
  arch_mismatch = 8,
  mapping_error = 11,
  execution_failed = 13,
  internal_error = 14,
  not_supported = 15,
};

/// Returns whether `status` means that a CUDA call inside the library failed. That error may remain the thread's last
/// error, and be reported for a later call.
constexpr bool may_set_cuda_last_error(Status status) {
  return status == Status::execution_failed || status == Status::internal_error;
}

inline std::string to_string(Status status) {
  switch (status) {
    case Status::success: return "SUCCESS";
    case Status::not_initialized: return "NOT_INITIALIZED";
    case Status::alloc_failed: return "ALLOC_FAILED";
    case Status::invalid_value: return "INVALID_VALUE";
    case Status::arch_mismatch: return "ARCH_MISMATCH";
    case Status::mapping_error: return "MAPPING_ERROR";
    case Status::execution_failed: return "EXECUTION_FAILED";
    case Status::internal_error: return "INTERNAL_ERROR";
    case Status::not_supported: return "NOT_SUPPORTED";
  }
  return "STATUS_" + std::to_string(static_cast<int>(status));
}

}  // namespace gemmfuzz
