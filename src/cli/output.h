#pragma once

#include "cli/options.h"
#include "fuzz/campaign/campaign.h"
#include "report/report.h"

namespace gemmfuzz {

/// Runs a campaign and shows a progress line.
RunResult run_with_progress(CampaignOptions config);

/// Both overloads write the report if `options.report` is set, print text or JSON, and return the exit status.
ExitStatus print_result(RunResult result, const std::string& heading, const CliOptions& options);
ExitStatus print_result(const Report& report, const CliOptions& options);

}  // namespace gemmfuzz
