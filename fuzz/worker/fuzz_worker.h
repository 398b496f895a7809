#pragma once

#include "executor/worker_runtime.h"

namespace gemmfuzz {

/// The worker role that generates and checks cases on every thread, and reports the failures that match no finding.
void run_fuzz_worker(WorkerRuntime& worker);

}  // namespace gemmfuzz
