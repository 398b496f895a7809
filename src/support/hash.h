#pragma once

#include <cstdint>
#include <string_view>

namespace gemmfuzz {

/// Returns the XXH3 hash of `text`. Unlike `std::hash`, it is the same on every platform, so it can be stored.
std::uint64_t hash_text(std::string_view text);

}  // namespace gemmfuzz
