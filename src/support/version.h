#pragma once

#include <compare>
#include <string_view>
#include <vector>

namespace gemmfuzz {

/// The components of a version number, most significant first.
using Version = std::vector<int>;

/// Returns the numeric components at the start of `text`: "0.3.28.dev" gives {0, 3, 28}.
Version parse_leading_version(std::string_view text);

/// Compares the components that both versions have, so that 13.1 and 13.1.0.3 both equal 13.1.0. The empty version
/// equals every version.
std::strong_ordering compare_versions(const Version& left, const Version& right);

/// Returns whether `text` starts with a version of at least `minimum`.
bool is_version_at_least(std::string_view text, const Version& minimum);

}  // namespace gemmfuzz
