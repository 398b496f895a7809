#pragma once

#include "executor/worker_config.h"
#include "target/cuda_environment.h"

namespace gemmfuzz {

/// Runs the checks of `doctor`: the CUDA installation, the environment variables that change numerics and, if
/// `runs_calls`, a few calls in a worker.
std::vector<EnvironmentCheck> check_environment(const WorkerConfig& config, bool runs_calls);

}  // namespace gemmfuzz
