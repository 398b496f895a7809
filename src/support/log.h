#pragma once

#include <string_view>

namespace gemmfuzz {

/// Prints `message` on standard error after the program's name, with control characters escaped. A write error is
/// ignored, so that an unwritable stream cannot abort a run.
void log_message(std::string_view message);

}  // namespace gemmfuzz
