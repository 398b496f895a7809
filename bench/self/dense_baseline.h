#pragma once

#include <span>

#include "bench/self/throughput.h"
#include "executor/worker_runtime.h"

namespace gemmfuzz {

/// Tests `calls` for about `seconds` in the conventional way: generates random operands on the host, copies them to the
/// target, and compares the result with that of multithreaded OpenBLAS. Skips calls that dgemm cannot express.
Throughput run_dense_baseline(WorkerRuntime& worker, std::span<const Call> calls, double seconds);

}  // namespace gemmfuzz
