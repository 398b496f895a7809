#pragma once

#include <istream>

#include "triage/parsed_log.h"

namespace gemmfuzz {

/// Reads a log of any length in constant memory. Throws InputError for a binary file, a read error, or a size that
/// is out of range.
ParsedLog read_log(std::istream& log);

}  // namespace gemmfuzz
