#include "backends/cublas/cuda_check.h"

#include <fmt/format.h>

#include "support/errors.h"
#include "target/target.h"

namespace gemmfuzz {

void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  const std::string text = fmt::format("{} ({})", cudaGetErrorString(error), cudaGetErrorName(error));
  switch (error) {
    case cudaErrorMemoryAllocation: (void)cudaGetLastError(); throw OutOfMemory("the GPU is out of memory");
    case cudaErrorLaunchTimeout:
      throw EnvironmentError("the display watchdog stopped a kernel: " + text +
                             ". Select a GPU without a display with --device, or use --profile small");
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorDevicesUnavailable:
    case cudaErrorNoDevice:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInsufficientDriver: throw EnvironmentError("the GPU cannot be used: " + text);
    default: throw DeviceFault(text, cudaGetErrorName(error));
  }
}

}  // namespace gemmfuzz
