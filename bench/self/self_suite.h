#pragma once

#include "bench/suite.h"
#include "fuzz/campaign/campaign.h"

namespace gemmfuzz {

/// Compares gemmfuzz's throughput with unchecked calls and a conventional tester, under Google Benchmark. Each profile
/// runs for `options.limits.seconds`. Throws InputError.
SuiteResult run_self_suite(const CampaignOptions& options, std::vector<std::string> flags, bool is_quiet);

}  // namespace gemmfuzz
