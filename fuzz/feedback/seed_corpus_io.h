// Saves and loads the calls that reached new coverage, in the corpus directory.
#pragma once

#include "fuzz/feedback/coverage_map.h"
#include "support/files.h"

namespace gemmfuzz {

/// Throws EnvironmentError.
void save_seed_corpus(const CoverageMap& coverage, const fs::path& corpus, const TargetInfo& target_info);
void load_seed_corpus(CoverageMap& coverage, const fs::path& corpus, const TargetInfo& target_info);

}  // namespace gemmfuzz
