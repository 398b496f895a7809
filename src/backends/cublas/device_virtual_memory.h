#pragma once

#include <memory>

#include "target/virtual_memory.h"

namespace gemmfuzz {

/// Returns an allocator that uses the driver's virtual memory API. The device's context must exist.
std::unique_ptr<VirtualMemory> create_device_virtual_memory(int device);

}  // namespace gemmfuzz
