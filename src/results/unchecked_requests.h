#pragma once

#include "results/run_result.h"

namespace gemmfuzz {

/// Returns one message for each requested part of a campaign that has no checked case.
std::vector<std::string> find_unchecked_requests(const GenerationConfig& config, const RunStatistics& statistics,
                                                 TargetClass target_class);

}  // namespace gemmfuzz
