#include <fmt/format.h>

#include "cli/commands.h"
#include "model/filter.h"

namespace gemmfuzz {

ExitStatus keys_command(const CliOptions& /*options*/) {
  for (const Key& key : keys()) {
    std::vector<std::string_view> names(key.names.size());
    std::ranges::transform(key.names, names.begin(), &NamedValue::text);
    fmt::print("{:<18} {}",
               key.gemv_name.empty() ? std::string(key.name) : fmt::format("{}, {}", key.name, key.gemv_name),
               key.help);
    fmt::print("{}\n", names.empty() ? "" : fmt::format(" [{}]", fmt::join(names, " ")));
  }
  fmt::print("\nFilters can also test:\n");
  for (const Key& key : derived_keys()) fmt::print("{:<18} {}\n", key.name, key.help);
  return ExitStatus::success;
}

}  // namespace gemmfuzz
