#pragma once

#include <memory>
#include <vector>

#include "backends/cublas/region_kernels.h"
#include "oracle/region_table.h"

namespace gemmfuzz {

/// Uploads a region table to the device in one copy, and downloads its verification results in another.
class DeviceVerifier {
 public:
  explicit DeviceVerifier(cudaStream_t stream) : stream_(stream) {}

  void fill(const RegionTable& table);
  void enqueue_verification();
  /// Enqueues the verification unless it is already enqueued, and waits for the stream.
  std::vector<VerificationResult> verify();

 private:
  using Buffer = std::unique_ptr<void, cudaError_t (*)(void*)>;

  void reserve(std::size_t bytes);

  cudaStream_t stream_;
  Buffer host_{nullptr, cudaFreeHost};
  Buffer device_{nullptr, cudaFree};
  std::size_t capacity_ = 0;
  std::size_t region_count_ = 0;
  DeviceRegionTable uploaded_{};
  bool is_verification_enqueued_ = false;
};

}  // namespace gemmfuzz
