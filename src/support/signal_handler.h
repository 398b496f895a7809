#pragma once

#include <exception>

namespace gemmfuzz {

/// Makes the first SIGINT or SIGTERM request a graceful shutdown, and a second one terminate the process.
void catch_interrupts();
bool is_interrupted();

/// Thrown from a wait after a shutdown request.
struct Interrupted : std::exception {};

}  // namespace gemmfuzz
