#pragma once

#include <stdexcept>

namespace gemmfuzz {

/// Invalid user input: an argument or a file. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A failure of the environment, such as a missing library or an unwritable file. Exit status 3.
struct EnvironmentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gemmfuzz
