#pragma once

#include "findings/known_issues.h"

namespace gemmfuzz {

/// Returns `issues` in the form that applies to a target with these `target_info`.
///
/// Without CUPTI a GPU's verdicts have no kernel names, so a `kernel` condition can never hold. It is replaced with the
/// cases and regions of the issue's own entries, which are read from the bundled corpus and from `corpus_directory`.
std::vector<KnownIssue> adapt_to_kernel_tracing(std::vector<KnownIssue> issues, const TargetInfo& target_info,
                                                const fs::path& corpus_directory = {});

}  // namespace gemmfuzz
