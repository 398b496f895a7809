#include "model/known_hangs.h"

#include "embedded/known_hangs_txt.h"
#include "model/filter.h"
#include "support/strings.h"

namespace gemmfuzz {

bool is_known_to_hang(const Call& call, std::string_view algorithm) {
  static const std::vector<Filter> filters = [] {
    std::vector<Filter> parsed;
    for (const std::string_view line : split(embedded::known_hangs_txt, "\r\n")) {
      if (!line.starts_with('#')) parsed.push_back(parse_filter(line));
    }
    return parsed;
  }();
  // The library receives a float, so a scale that underflows is also 0, and a GPU may flush a subnormal scale.
  Call received = call;
  // The kernel may also multiply the scale by beta first.
  if (std::abs(call.scale_c) * std::min(std::abs(call.beta), 1.0) < smallest_normal(get_format(DataType::f32)))
    received.scale_c = 0;
  return std::ranges::any_of(filters, [&](const Filter& filter) { return filter.matches(received, algorithm); });
}

}  // namespace gemmfuzz
