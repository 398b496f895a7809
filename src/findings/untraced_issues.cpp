#include "findings/untraced_issues.h"

#include <algorithm>

#include "findings/corpus_entry.h"
#include "support/errors.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

std::vector<CorpusEntry> read_valid_entries(const std::vector<fs::path>& directories) {
  std::vector<CorpusEntry> entries;
  for (const fs::path& directory : directories) {
    if (!fs::is_directory(directory)) continue;
    for (const fs::path& path : list_entries(directory)) {
      try {
        entries.push_back(read_entry(path));
      } catch (const InputError&) {
        continue;  // The command that replays this entry reports the error.
      }
    }
  }
  return entries;
}

/// Returns a filter that matches `call` on any data and with any algorithm that the library selects for it.
Filter make_exact_filter(const Call& call) {
  Filter filter;
  for (const Key& key : keys()) {
    if (key.category != KeyCategory::probe && (key.category != KeyCategory::algorithm || call.algo_id != kNoAlgoId))
      filter.conditions.push_back({&key, ComparisonOperator::equal, {key.get(call)}});
  }
  return filter;
}

std::vector<Filter> intersect_with_matching_entries(const KnownIssue& issue, const std::vector<CorpusEntry>& entries) {
  std::vector<Filter> filters;
  for (const CorpusEntry& entry : entries) {
    if (!issue.matches_failure(entry.calls, entry.verdict)) continue;
    filters.push_back(make_exact_filter(entry.failing_call()));
    if (!entry.region) continue;
    const std::vector<Condition>& conditions = entry.region->conditions;
    for (const Filter& filter : issue.filters) append_all(filters.emplace_back(filter).conditions, conditions);
  }
  return filters;
}

}  // namespace

std::vector<KnownIssue> adapt_to_kernel_tracing(std::vector<KnownIssue> issues, const TargetInfo& target_info,
                                                const fs::path& corpus_directory) {
  const auto has_kernel_condition = [](const KnownIssue& issue) { return !issue.signs.kernel.empty(); };
  if (!target_info.is_gpu() || target_info.has_kernel_tracing || std::ranges::none_of(issues, has_kernel_condition))
    return issues;
  const std::vector<CorpusEntry> entries = read_valid_entries({get_bundled_path("corpus"), corpus_directory});
  for (KnownIssue& issue : issues) {
    if (!has_kernel_condition(issue)) continue;
    issue.filters = intersect_with_matching_entries(issue, entries);
    issue.signs.kernel.clear();
  }
  return issues;
}

}  // namespace gemmfuzz
