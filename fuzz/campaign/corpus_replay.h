// Replays the corpus and rechecks the known issues before a run generates any case.
#pragma once

#include "analysis/failure_analyzer.h"
#include "results/run_result.h"

namespace gemmfuzz {

struct CorpusFile {
  fs::path path;
  CorpusEntry entry;
};

/// One shard's entries for one target.
struct LoadedCorpus {
  std::vector<CorpusFile> selected_entries;
  std::vector<CorpusEntry> excluded_entries;  ///< Entries that the profile or the filter excludes.
};

/// Reports invalid entries in `result`.
LoadedCorpus read_corpus(const std::vector<fs::path>& directories, RunResult& result);
void replay_entries(std::span<const CorpusFile> entries, Executor& executor, FailureAnalyzer& analyzer,
                    RunResult& result);

/// Returns `dedup_rules` plus suppressions for threads that start before the known issues have been rechecked.
std::vector<DedupRule> add_fatal_issue_suppressions(std::vector<DedupRule> dedup_rules,
                                                    const std::vector<KnownIssue>& issues,
                                                    const TargetInfo& target_info);

/// Adds the status of each known issue that applies to the target to `result`. An issue that no entry reproduced is
/// retested on cases generated from its filter. It is never `stopped_failing` if it matches an excluded entry.
void recheck_known_issues(Executor& executor, FailureAnalyzer& analyzer, std::span<const CorpusEntry> excluded_entries,
                          RunResult& result);

}  // namespace gemmfuzz
