#include "support/version.h"

#include <algorithm>
#include <charconv>

#include "support/strings.h"

namespace gemmfuzz {

Version parse_leading_version(std::string_view text) {
  Version version;
  for (const std::string_view part : split(text, ". ")) {
    int number = 0;
    if (std::from_chars(part.begin(), part.end(), number).ptr != part.end()) break;
    version.push_back(number);
  }
  return version;
}

std::strong_ordering compare_versions(const Version& left, const Version& right) {
  const auto length = static_cast<std::ptrdiff_t>(std::min(left.size(), right.size()));
  return std::lexicographical_compare_three_way(left.begin(), left.begin() + length, right.begin(),
                                                right.begin() + length);
}

bool is_version_at_least(std::string_view text, const Version& minimum) {
  const Version version = parse_leading_version(text);
  return !version.empty() && std::is_gteq(compare_versions(version, minimum));
}

}  // namespace gemmfuzz
