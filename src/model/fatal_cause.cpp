#include "model/fatal_cause.h"

#include <algorithm>

#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

bool is_cause_name(std::string_view text) {
  const auto has_prefix = [&](std::string_view prefix) {
    return text.size() > prefix.size() && text.starts_with(prefix);
  };
  return text == kTimeoutCause || std::ranges::any_of(std::array{"SIG", "cudaError", "exit_"}, has_prefix);
}

}  // namespace

Access parse_access(std::string_view text) {
  for (const Access access : {Access::read, Access::write}) {
    if (equals_normalized(text, to_string(access))) return access;
  }
  throw InputError("invalid value " + quote_text(text) + ": expected read or write");
}

std::string parse_cause_name(const std::string& text) {
  if (is_cause_name(text)) return text;
  throw InputError("invalid value " + quote_text(text) +
                   ": expected a name such as SIGSEGV, cudaErrorIllegalAddress, exit_1 or timeout");
}

std::string derive_cause_name(std::string_view detail) {
  constexpr std::string_view kExitPrefix = "the library ended the process with status ";
  if (detail == "the call did not return in time") return kTimeoutCause;
  if (detail.starts_with(kExitPrefix)) return "exit_" + std::string(detail.substr(kExitPrefix.size()));
  const std::vector<std::string_view> words = split(detail, " ()");
  return !words.empty() && is_cause_name(words.back()) ? std::string(words.back()) : "";
}

}  // namespace gemmfuzz
