#pragma once

#include <chrono>

namespace gemmfuzz {

/// Returns the time in seconds on a monotonic clock that all processes share.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace gemmfuzz
