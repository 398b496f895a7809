#pragma once

#include <string_view>

#include "model/call.h"

namespace gemmfuzz {

/// Returns whether data/known-hangs.txt matches `call`. `algorithm` is the library's selection, if known.
bool is_known_to_hang(const Call& call, std::string_view algorithm = {});

}  // namespace gemmfuzz
