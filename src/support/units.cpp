#include "support/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <optional>

#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

std::optional<double> parse_quantity(std::string_view text, std::initializer_list<Unit> units) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !(number > 0)) return std::nullopt;
  const std::string suffix = fmt::format("{}", fmt::join(split({rest, text.data() + text.size()}, " "), ""));
  for (const Unit& unit : units) {
    if (equals_normalized(suffix, unit.name) && number * unit.factor < static_cast<double>(kSaturationLimit))
      return number * unit.factor;
  }
  return std::nullopt;
}

}  // namespace

std::string describe_bytes(std::int64_t bytes) {
  const auto in = [&](std::int64_t unit) { return static_cast<double>(bytes) / static_cast<double>(unit); };
  if (bytes >= kSaturationLimit) return "over 64 PiB";
  if (bytes >= kGiB) return fmt::format("{:.1f} GiB", in(kGiB));
  return bytes >= kMiB ? fmt::format("{:.1f} MiB", in(kMiB)) : fmt::format("{:.1f} KiB", in(kKiB));
}

double parse_duration(std::string_view text) {
  const auto seconds = parse_quantity(text, {{"ms", 1e-3}, {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}});
  if (!seconds || *seconds > 1e9) {
    throw InputError(fmt::format("{} is not a duration; write it like 500ms, 30s, 10m or 2h", quote_text(text)));
  }
  return *seconds;
}

std::int64_t parse_bytes(std::string_view text) {
  const auto bytes = parse_quantity(text, {{"", 1},
                                           {"B", 1},
                                           {"K", kKiB},
                                           {"KB", kKiB},
                                           {"KiB", kKiB},
                                           {"M", kMiB},
                                           {"MB", kMiB},
                                           {"MiB", kMiB},
                                           {"G", kGiB},
                                           {"GB", kGiB},
                                           {"GiB", kGiB}});
  if (!bytes || *bytes < 1)
    throw InputError(fmt::format("{} is not a size; write it like 512M or 4G", quote_text(text)));
  return static_cast<std::int64_t>(*bytes);
}

}  // namespace gemmfuzz
