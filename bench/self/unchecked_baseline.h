#pragma once

#include <span>

#include "bench/self/throughput.h"
#include "executor/worker_runtime.h"

namespace gemmfuzz {

/// Executes `calls` on the worker's configured number of threads without checking. This bounds any tester's throughput.
Throughput run_unchecked_calls(WorkerRuntime& worker, std::span<const Call> calls);

}  // namespace gemmfuzz
