#pragma once

#include <cuda_runtime_api.h>

#include "oracle/periodic_run.h"

namespace gemmfuzz {

/// A periodic run whose pattern is split into chunks. A thread block processes one chunk, with all its repeats.
struct DeviceRun {
  PeriodicRun run;
  std::int32_t region;
  std::int32_t first_chunk;
};

/// A region table in device memory.
struct DeviceRegionTable {
  const BufferRegion* regions;
  const DeviceRun* pieces;
  std::int32_t piece_count;
  std::int32_t chunk_count;
  std::int64_t chunk_elements;
  LookupTables tables;
  VerificationResult* verification_results;
};

/// Launches one thread that spins for `seconds`, at most 0.1.
cudaError_t launch_idle(double seconds, cudaStream_t stream);
cudaError_t launch_fill(const DeviceRegionTable& table, cudaStream_t stream);
cudaError_t launch_inspect(const DeviceRegionTable& table, cudaStream_t stream);

}  // namespace gemmfuzz
