#pragma once

#include <functional>

#include "executor/worker_config.h"
#include "findings/known_issues.h"
#include "results/campaign_progress.h"
#include "results/run_result.h"

namespace gemmfuzz {

struct CampaignOptions {
  WorkerConfig worker;
  GenerationConfig plan;
  CampaignLimits limits;
  int thread_count = 1;
  fs::path corpus;
  bool replays = true;  ///< Whether to replay the corpus, recheck the known issues and load the seed corpus.
  std::vector<KnownIssue> known_issues;
  fs::path outcome_path;         ///< Output file for each case's outcome; empty for none.
  std::vector<TestCase> starts;  ///< Seed inputs: checked first, and then mutated in a guided run.
  std::function<void(const CampaignProgress&)> on_progress = [](const CampaignProgress&) {};
};

/// Replays the corpus and then fuzzes. Throws EnvironmentError only if the target cannot be opened. A later error or an
/// interrupt ends the run with a partial result.
RunResult run_campaign(const CampaignOptions& options);

}  // namespace gemmfuzz
