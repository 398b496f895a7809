#include "triage/parsed_log.h"

#include <algorithm>

namespace gemmfuzz {

const LogDiagnostic* ParsedLog::find_diagnostic(LogDiagnostic::Category category) const {
  const auto found = std::ranges::find(diagnostics, category, &LogDiagnostic::category);
  return found != diagnostics.end() ? &*found : nullptr;
}

std::vector<CandidateCall> ParsedLog::select_calls() const {
  if (!failed.empty()) return failed;
  return last_logged && !diagnostics.empty() ? std::vector{*last_logged} : logged;
}

}  // namespace gemmfuzz
