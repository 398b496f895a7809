#pragma once

#include <cuda_runtime_api.h>

namespace gemmfuzz {

/// Throws OutOfMemory, EnvironmentError for failing hardware, or DeviceFault.
void check_cuda(cudaError_t error);

}  // namespace gemmfuzz
