#pragma once

#include "target/target.h"
#include "target/target_config.h"

namespace gemmfuzz {

/// Opens the libcublas that `choice.library` selects, with the libcublasLt from the same directory.
std::unique_ptr<Target> open_cublas(const TargetConfig& config);

}  // namespace gemmfuzz
