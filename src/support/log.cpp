#include "support/log.h"

#include <cstdio>

#include "support/strings.h"

namespace gemmfuzz {

void log_message(std::string_view message) {
  (void)std::fputs(("gemmfuzz: " + escape_control_characters(message) + '\n').c_str(), stderr);
}

}  // namespace gemmfuzz
