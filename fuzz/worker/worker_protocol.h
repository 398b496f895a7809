// The messages between a campaign's supervisor and its fuzz worker.
#pragma once

#include "analysis/failure.h"
#include "executor/json.h"
#include "executor/thread_record.h"
#include "findings/dedup_rule.h"
#include "results/generation_config.h"

namespace gemmfuzz {

/// The configuration with which a worker starts or resumes.
struct FuzzWorkerConfig {
  std::int64_t epoch = 0;
  GenerationConfig plan;
  std::int64_t max_checked_cases = kNoLimit, max_generated_cases = kNoLimit;
  int thread_count = 1;
  std::string outcome_path;
  std::vector<DedupRule> dedup_rules;
  std::vector<IndexedCase> requeued_cases;  ///< Cases in flight when the previous worker exited.
  std::string call_log_path;                ///< Output file for the calls that pass; empty for none.
};

/// A worker sends a Failure for each failure that matches no deduplication rule, one with a skipped verdict for each
/// sample of a suppressed region, and this key once its threads have stopped at the memory limit.
inline constexpr const char* kMemoryLimitReached = "worn_out";

void to_json(Json& json, const FuzzWorkerConfig& config);
void from_json(const Json& json, FuzzWorkerConfig& config);
void to_json(Json& json, const Failure& failure);
void from_json(const Json& json, Failure& failure);

}  // namespace gemmfuzz
