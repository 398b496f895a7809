#include "model/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {

VerdictKind parse_kind(std::string_view name) {
  for (std::size_t index = 0; index < kKindNames.size(); ++index) {
    if (equals_normalized(name, kKindNames[index])) return static_cast<VerdictKind>(index);
  }
  throw InputError(fmt::format("kind cannot be {}: {}", quote_text(name), suggest(name, kKindNames)));
}

bool MatchCriteria::matches(const Verdict& verdict) const {
  const auto has_part = [&](const std::string& name) { return name.contains(kernel); };
  if (is_fatal(verdict.kind) && !((causes.empty() || std::ranges::contains(causes, verdict.cause.name)) &&
                                  are_compatible(access, verdict.cause.access)))
    return false;
  // If the verdict's access is unknown (in an entry that predates causes, or on a machine that does not report it), the
  // verdict names no faulting operand.
  const bool is_operand_unknown =
      is_fatal(verdict.kind) && access != Access::unknown && verdict.cause.access == Access::unknown;
  return (is_operand_unknown || verdict.operand.starts_with(operand)) &&
         (kernel.empty() || std::ranges::any_of(verdict.kernels, has_part));
}

std::string describe(const FailureSignature& signature) {
  return fmt::format("{} {} {}{}", to_string(signature.kind), static_cast<int>(signature.status),
                     signature.is_side_output, signature.cause);
}

FailureSignature get_failure_signature(const Verdict& verdict) {
  const bool is_wrong = is_wrong_value(verdict.kind);
  return {is_wrong ? VerdictKind::mismatch : verdict.kind,
          verdict.kind == VerdictKind::bad_status ? verdict.status : Status::success,
          is_wrong && verdict.operand.size() > 1, verdict.cause.name};
}

}  // namespace gemmfuzz
