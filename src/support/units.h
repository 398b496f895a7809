// Parsing and formatting of sizes and durations with unit suffixes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gemmfuzz {

std::string describe_bytes(std::int64_t bytes);

/// Parses a duration such as "30s", "10m", "1.5h" or "250ms" into seconds. Throws InputError.
double parse_duration(std::string_view text);

/// Parses a size such as "512M", "4GiB" or a byte count without a suffix. Throws InputError.
std::int64_t parse_bytes(std::string_view text);

}  // namespace gemmfuzz
