#include "results/merge.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/case_line.h"
#include "support/errors.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

void require_same_campaign(const ShardResult& first, const ShardResult& other) {
  const auto require = [&](std::string_view description, auto member) {
    if (member(first.result) == member(other.result)) return;
    throw InputError(fmt::format("{} and {} are not shards of one campaign: they differ in {}", first.name, other.name,
                                 description));
  };
  require("the number of shards", [](const RunResult& run) { return run.plan.shards; });
  require("--profile, --only or guidance",
          [](const RunResult& run) { return std::tie(run.plan.profile, run.plan.only, run.plan.is_guided); });
  require("the library or its version",
          [](const RunResult& run) { return std::tie(run.target_info.target, run.target_info.version); });
  if (!first.result.plan.is_guided) require("--seed", [](const RunResult& run) { return run.plan.seed; });
}

/// Groups findings by failure signature or known issue, since duplicates must share one.
class FindingDeduplicator {
 public:
  void add(const Finding& finding) {
    std::vector<std::size_t>& candidates =
        by_signature_[finding.is_new() ? describe(get_failure_signature(finding.entry.verdict)) : finding.known_issue];
    auto existing = by_id_.find(finding.entry.id);
    if (existing == by_id_.end()) {
      const auto duplicate = std::ranges::find_if(
          candidates, [&](std::size_t index) { return are_duplicates(findings_[index], finding); });
      existing = by_id_.emplace(finding.entry.id, duplicate != candidates.end() ? *duplicate : findings_.size()).first;
    }
    if (existing->second == findings_.size()) {
      candidates.push_back(findings_.size());
      findings_.push_back(finding);
      return;
    }
    Finding& merged_finding = findings_[existing->second];
    const auto get_rank = [](const Finding& candidate) {
      return std::pair(!candidate.entry.is_shrunk, print(candidate.entry.calls).size());
    };
    if (get_rank(finding) < get_rank(merged_finding))
      std::tie(merged_finding.entry, merged_finding.path) = std::tie(finding.entry, finding.path);
    merged_finding.hits += finding.hits;
    if (finding.drawn_at) merged_finding.record_generation_time(*finding.drawn_at);
    merged_finding.found_at = std::min(merged_finding.found_at, finding.found_at);
  }
  std::vector<Finding> take() { return std::move(findings_); }

 private:
  std::vector<Finding> findings_;
  std::map<std::string, std::vector<std::size_t>> by_signature_;
  std::map<std::string, std::size_t> by_id_;
};

void add_known_issues(std::vector<KnownIssueStatus>& total, const std::vector<KnownIssueStatus>& shard_issues) {
  for (const KnownIssueStatus& issue : shard_issues) {
    const auto existing = std::ranges::find(total, issue.id, &KnownIssueStatus::id);
    if (existing == total.end()) {
      total.push_back(issue);
    } else {
      existing->state = std::min(existing->state, issue.state);
    }
  }
}

void add_counts(RunResult& total, const RunResult& shard) {
  total.seconds = std::max(total.seconds, shard.seconds);
  total.analysis_seconds += shard.analysis_seconds;
  total.statistics += shard.statistics;
  total.positions += shard.positions;
  append_all(total.replayed, shard.replayed);
  add_known_issues(total.known_issues, shard.known_issues);
  for (const auto list : {&RunResult::damaged, &RunResult::gaps, &RunResult::problems, &RunResult::notes}) {
    for (const std::string& line : shard.*list)
      (total.*list).push_back(fmt::format("shard {}: {}", shard.plan.shard, line));
  }
}

void report_missing_shards(RunResult& total, const std::set<std::int64_t>& present, std::int64_t shard_count) {
  constexpr std::size_t kMaxListedShards = 50;
  std::vector<std::int64_t> missing;
  for (std::int64_t shard = 0; shard < shard_count; ++shard) {
    if (!present.contains(shard)) missing.push_back(shard);
  }
  for (const std::int64_t shard : std::span(missing).first(std::min(missing.size(), kMaxListedShards))) {
    total.problems.push_back(fmt::format("shard {}/{} is missing", shard, shard_count));
  }
  if (missing.size() > kMaxListedShards)
    total.problems.push_back(fmt::format("{} more shards are missing", missing.size() - kMaxListedShards));
}

}  // namespace

RunResult merge_shards(const std::vector<ShardResult>& shards) {
  const RunResult& first = shards.front().result;
  RunResult total{first.target_info, first.plan, {}, first.target_options};
  total.kernel_timeline = first.kernel_timeline;
  FindingDeduplicator findings;
  std::set<std::int64_t> present;
  std::set<std::pair<std::int64_t, std::uint64_t>> counted;
  std::set<std::uint64_t> kernels;
  for (const ShardResult& shard : shards) {
    require_same_campaign(shards.front(), shard);
    const RunResult& result = shard.result;
    const bool is_repeated = !counted.emplace(result.plan.shard, result.plan.seed).second;
    for (Finding finding : result.findings) {
      if (is_repeated) finding.hits = 0;
      findings.add(finding);
    }
    present.insert(result.plan.shard);
    kernels.insert(result.kernel_hashes.begin(), result.kernel_hashes.end());
    if (!is_repeated) {
      add_counts(total, result);
    } else {
      total.notes.push_back(
          fmt::format("{} repeats shard {}, so its cases are not counted again", shard.name, result.plan.shard));
    }
  }
  report_missing_shards(total, present, first.plan.shards);
  total.plan.shard = 0;
  total.plan.shards = 1;
  total.findings = findings.take();
  total.kernel_hashes.assign(kernels.begin(), kernels.end());
  update_known_issue_states(total);
  return total;
}

}  // namespace gemmfuzz
