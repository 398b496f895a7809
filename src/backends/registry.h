#pragma once

#include <memory>
#include <string>
#include <vector>

#include "target/target.h"
#include "target/target_config.h"

namespace gemmfuzz {

/// Throws EnvironmentError with the reason if the target is unavailable. It never falls back to another target.
std::unique_ptr<Target> open_target(const TargetConfig& config);

}  // namespace gemmfuzz
