#pragma once

#include "checker/mismatch_report.h"

namespace gemmfuzz {

Verdict evaluate_verdict(const CallExecution& execution, const VerificationContext& verification);

/// Returns a hash of the bits of every output.
std::uint64_t compute_digest(const CallExecution& execution, const VerificationContext& verification);

/// Returns whether the first mismatch is also outside `proven`, the expectation that assumes no exact partial sums.
bool exceeds_proven_bound(const CallExecution& execution, const CallExpectation& proven,
                          const VerificationContext& verification);

}  // namespace gemmfuzz
