#include "target/target_config.h"

#include <algorithm>
#include <array>

#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {

std::string parse_target(const std::string& text) {
  constexpr std::array<std::string_view, 3> kTargets = {"cublas", "cblas", "naive"};
  const auto* const found =
      std::ranges::find_if(kTargets, [&](std::string_view target) { return equals_normalized(target, text); });
  if (found == kTargets.end())
    throw InputError("there is no target " + quote_text(text) + ": " + suggest(text, kTargets));
  return std::string(*found);
}

}  // namespace gemmfuzz
