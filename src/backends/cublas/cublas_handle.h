#pragma once

#include <optional>

#include "backends/cublas/arguments.h"
#include "backends/cublas/cublas_api.h"
#include "model/cublas_attributes.h"

namespace gemmfuzz {

/// A cublasHandle_t, and the modes that are set on it.
class CublasHandle {
 public:
  explicit CublasHandle(const CublasApi& libraries);
  CublasHandle(const CublasHandle&) = delete;
  CublasHandle& operator=(const CublasHandle&) = delete;
  ~CublasHandle();

  /// Throws StatusError or MissingSymbolError.
  PreparedLaunch prepare(const Call& call, const LaunchResources& resources);

 private:
  void set_modes(const Call& call, const LaunchResources& resources);

  const CublasApi* libraries_;
  cublasHandle_t handle_ = nullptr;
  std::optional<cudaStream_t> default_workspace_stream_;
  HandleSettings settings_ = handle_settings({});
};

}  // namespace gemmfuzz
