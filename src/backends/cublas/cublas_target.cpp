#include "backends/cublas/cublas_target.h"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>
#include <fstream>

#include "backends/cublas/cublas_context.h"
#include "backends/cublas/cuda_check.h"
#include "backends/cublas/device_virtual_memory.h"
#include "backends/cublas/kernel_tracing.h"
#include "model/cublas_attributes.h"
#include "model/emulation.h"
#include "support/errors.h"
#include "target/cuda_environment.h"

namespace gemmfuzz {
namespace {

int select_device(int device, int thread_count, const std::string& library) {
  // An invalid --library is reported first, whether or not there is a GPU.
  if (!library.empty()) (void)load_libraries(library);
  // Use one hardware queue per thread and no more: each one slows a worker's startup and exit.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", std::to_string(std::min(thread_count, 16)).c_str(), 0);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver != 0 && driver / 1000 < CUDART_VERSION / 1000) {
    throw EnvironmentError(fmt::format("the NVIDIA driver supports CUDA up to {}. {}", cuda_version_text(driver),
                                       format_driver_upgrade_advice(CUDART_VERSION)));
  }
  int count = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess && device >= count)
    throw EnvironmentError(fmt::format("there is no GPU {}; this machine shows {}", device, count));
  if (error == cudaSuccess) error = cudaSetDevice(device);
  if (error != cudaSuccess) {
    throw EnvironmentError(fmt::format("no usable NVIDIA GPU: {}. To test a CPU library instead, pass --target cblas",
                                       driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(error)));
  }
  return device;
}

/// Limits this process's memory pool. A toolkit or driver that cannot do so predates the emulation.
void limit_memory_pool([[maybe_unused]] int device, [[maybe_unused]] std::size_t bytes) {
#if CUDART_VERSION >= 12020
  const cudaMemPoolProps properties{
      .allocType = cudaMemAllocationTypePinned, .location = {cudaMemLocationTypeDevice, device}, .maxSize = bytes};
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) == cudaSuccess) check_cuda(cudaDeviceSetMemPool(device, pool));
  (void)cudaGetLastError();
#endif
}

std::string describe_driver() {
  int cuda = 0;
  check_cuda(cudaDriverGetVersion(&cuda));
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return fmt::format("{}{}CUDA {}", release, release.empty() ? "" : ", ", cuda_version_text(cuda));
}

class CublasTarget final : public Target {
 public:
  explicit CublasTarget(const TargetConfig& config)
      : device_(select_device(config.device, config.thread_count, config.library)),
        libraries_(load_libraries(config.library)),
        pages_(create_device_virtual_memory(device_)) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, device_));
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total));
    limit_memory_pool(device_,
                      static_cast<std::size_t>(get_emulation_workspace_limit(static_cast<std::int64_t>(free))));
    cache_bytes_ = properties.l2CacheSize;
    target_info_.target = "cublas";
    target_info_.implementation = "cuBLAS";
    target_info_.is_default_library = config.library.empty();
    target_info_.library = libraries_.classic.path();
    target_info_.version = get_library_version(libraries_.get_property);
    target_info_.toolkit = get_toolkit_version(target_info_.version);
    target_info_.device = static_cast<const char*>(properties.name);
    target_info_.driver = describe_driver();
    target_info_.compute_capability = 10 * properties.major + properties.minor;
    target_info_.sm_count = properties.multiProcessorCount;
    target_info_.has_kernel_tracing = config.has_kernel_tracing && enable_kernel_tracing(target_info_.library);
    target_info_.free_memory = static_cast<std::int64_t>(free);
    for (const char* name : kNumericsVariables) {
      if (const char* value = std::getenv(name)) target_info_.environment[name] = value;
    }
  }

  [[nodiscard]] const TargetInfo& target_info() const override { return target_info_; }
  VirtualMemory& pages() override { return *pages_; }
  [[nodiscard]] std::int64_t cache_bytes() const override { return cache_bytes_; }

  std::unique_ptr<ExecutionContext> create_context() override {
    check_cuda(cudaSetDevice(device_));
    return create_cublas_context(libraries_, *pages_);
  }

 private:
  int device_;
  CublasApi libraries_;
  std::unique_ptr<VirtualMemory> pages_;
  TargetInfo target_info_;
  std::int64_t cache_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Target> open_cublas(const TargetConfig& config) { return std::make_unique<CublasTarget>(config); }

}  // namespace gemmfuzz
