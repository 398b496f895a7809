#pragma once

#include "target/target.h"

namespace gemmfuzz {

/// Opens a CBLAS library with 32-bit sizes, or OpenBLAS if `path` is empty. Batches run as a loop.
std::unique_ptr<Target> open_cblas(const std::string& path);

}  // namespace gemmfuzz
