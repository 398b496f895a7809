#pragma once

#include <string>
#include <string_view>

#include "model/call.h"

namespace gemmfuzz {

inline constexpr std::size_t kMaxSequenceLength = 256;

/// Throws InputError with the invalid key and how to correct it.
TestCase parse_case(std::string_view line);

/// Formats the operation, type, sizes and every other key that has a non-default value.
std::string print(const Call& call);
std::string print(const TestCase& calls);

/// Returns `call` with the algorithm keys set from `algorithm`, which has the format of `Verdict::algorithm`.
Call set_explicit_algorithm(const Call& call, std::string_view algorithm);

}  // namespace gemmfuzz
