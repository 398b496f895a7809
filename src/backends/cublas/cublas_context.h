#pragma once

#include "backends/cublas/cublas_api.h"
#include "target/target.h"

namespace gemmfuzz {

/// Creates a context with two streams, cuBLAS and cuBLASLt handles and a workspace, on the calling thread's device.
std::unique_ptr<ExecutionContext> create_cublas_context(const CublasApi& libraries, VirtualMemory& pages);

}  // namespace gemmfuzz
