#pragma once

#include "executor/worker_runtime.h"

namespace gemmfuzz {

/// Runs the worker role that checks or times the cases from a WorkerExecutor, one at a time.
void run_executor_server(WorkerRuntime& worker);

}  // namespace gemmfuzz
