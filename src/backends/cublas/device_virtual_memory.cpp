#include "backends/cublas/device_virtual_memory.h"

#include <cuda.h>

#include <array>
#include <bit>

#include "backends/cublas/cuda_check.h"
#include "support/errors.h"
#include "support/shared_library.h"

namespace gemmfuzz {
namespace {

/// The driver's codes for running out of memory and for faults equal the runtime's.
void check_driver(CUresult result) { check_cuda(static_cast<cudaError_t>(result)); }

CUdeviceptr get_address(std::byte* start) { return std::bit_cast<CUdeviceptr>(start); }

class DeviceVirtualMemory final : public VirtualMemory {
 public:
  explicit DeviceVirtualMemory(int device) {
    properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties_.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    if (granularity_(&granule_, &properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS) {
      throw EnvironmentError("this GPU or driver has no virtual memory management, which guard pages need");
    }
  }

  [[nodiscard]] std::int64_t granule() const override { return static_cast<std::int64_t>(granule_); }

  std::byte* reserve(std::int64_t bytes) override {
    CUdeviceptr start = 0;
    check_driver(reserve_(&start, static_cast<std::size_t>(bytes), 0, 0, 0));
    return std::bit_cast<std::byte*>(start);
  }

  void map(std::byte* start, std::int64_t bytes) override {
    const auto size = static_cast<std::size_t>(bytes);
    CUmemGenericAllocationHandle memory = 0;
    check_driver(create_(&memory, size, &properties_, 0));
    const CUresult mapped = map_(get_address(start), size, 0, memory, 0);
    release_(memory);  // The mapping keeps it alive.
    check_driver(mapped);
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUresult opened = set_access_(get_address(start), size, &access, 1);
    if (opened != CUDA_SUCCESS) unmap(start, bytes);
    check_driver(opened);
  }

  void unmap(std::byte* start, std::int64_t bytes) noexcept override {
    unmap_(get_address(start), static_cast<std::size_t>(bytes));
  }
  void release(std::byte* start, std::int64_t bytes) noexcept override {
    free_(get_address(start), static_cast<std::size_t>(bytes));
  }

 private:
  SharedLibrary driver_{std::array<std::string, 1>{"libcuda.so.1"}, "Install the NVIDIA driver"};
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define DRIVER_FUNCTION(member, name) decltype(name)* member = driver_.require<decltype(name)>(#name)
  DRIVER_FUNCTION(granularity_, cuMemGetAllocationGranularity);
  DRIVER_FUNCTION(reserve_, cuMemAddressReserve);
  DRIVER_FUNCTION(free_, cuMemAddressFree);
  DRIVER_FUNCTION(create_, cuMemCreate);
  DRIVER_FUNCTION(release_, cuMemRelease);
  DRIVER_FUNCTION(map_, cuMemMap);
  DRIVER_FUNCTION(unmap_, cuMemUnmap);
  DRIVER_FUNCTION(set_access_, cuMemSetAccess);
#undef DRIVER_FUNCTION
  CUmemAllocationProp properties_{};
  std::size_t granule_ = 0;
};

}  // namespace

std::unique_ptr<VirtualMemory> create_device_virtual_memory(int device) {
  return std::make_unique<DeviceVirtualMemory>(device);
}

}  // namespace gemmfuzz
