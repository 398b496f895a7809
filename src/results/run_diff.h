#pragma once

#include "findings/finding.h"

namespace gemmfuzz {

/// One bug, or one category of unsupported calls.
struct OutcomeChange {
  std::string calls;
  VerdictKind kind = VerdictKind::pass;
  std::int64_t cases = 0;  ///< Affected cases, among those that both runs executed.
  std::optional<Finding> finding;
};

struct RunDiff {
  std::int64_t cases = 0;  ///< Number of cases that both runs executed.
  std::vector<OutcomeChange> fresh, fixed, unchanged, newly_unsupported;
  std::vector<OutcomeChange> not_compared;  ///< Found by one run, on cases that the other did not execute.
  std::vector<std::string> gaps;            ///< Reasons that the old run is an insufficient baseline.
};

}  // namespace gemmfuzz
