#pragma once

#include <algorithm>
#include <fstream>
#include <string>

#include "support/integer_math.h"

namespace gemmfuzz {

/// Returns the value on the first line of the /proc file `file` that starts with `label`, or an empty string.
inline std::string proc_field(const std::string& file, std::string_view label) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label))
      return line.substr(std::min(line.find_first_not_of(": \t", label.size()), line.size()));
  }
  return {};
}

/// Returns the value in bytes of a field that is given in kB, or 0 if the field is missing.
inline std::int64_t proc_bytes(const std::string& file, std::string_view label) {
  return std::strtoll(proc_field(file, label).c_str(), nullptr, 10) * kKiB;
}

}  // namespace gemmfuzz
