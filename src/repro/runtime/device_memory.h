// Memory between unmapped pages, so that a stray access faults.

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

inline void synchronize() {
  if (const cudaError_t error = cudaDeviceSynchronize()) {
    std::printf("expected no fault, got %s\n", cudaGetErrorName(error));
    std::exit(1);
  }
}
inline char* reserve(int64_t bytes) {
  CUdeviceptr start = 0;
  cudaFree(nullptr);
  cuMemAddressReserve(&start, bytes, 0, 0, 0);
  return reinterpret_cast<char*>(start);
}
inline bool map(char* start, int64_t bytes) {
  CUmemAllocationProp where{};
  where.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  where.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{where.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const auto address = reinterpret_cast<CUdeviceptr>(start);
  CUmemGenericAllocationHandle memory = 0;
  return !cuMemCreate(&memory, bytes, &where, 0) && !cuMemMap(address, bytes, 0, memory, 0) &&
         !cuMemSetAccess(address, bytes, &access, 1);
}
inline void copy(void* to, const void* from, size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  synchronize();
}
