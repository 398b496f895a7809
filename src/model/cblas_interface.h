#pragma once

#include "model/call.h"

namespace gemmfuzz {

inline constexpr const char* kDefaultCblasLibrary = "libopenblas.so.0";
constexpr int get_cblas_code(MemoryOrder layout) { return layout == MemoryOrder::row ? 101 : 102; }

constexpr int get_cblas_code(Transpose transpose) { return 111 + static_cast<int>(transpose); }

}  // namespace gemmfuzz
