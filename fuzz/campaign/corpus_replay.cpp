#include "fuzz/campaign/corpus_replay.h"

#include <algorithm>
#include <utility>

#include "fuzz/generator/case_generator.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "model/layout.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/hash.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

using State = KnownIssueStatus::State;

bool matches_profile(const Call& call, ProfileSelection profile, TargetClass target_class) {
  if (!profile) return true;
  if ((evaluate_contract(call, {}).expected_outcome == ExpectedOutcome::must_refuse) != (profile == Profile::invalid))
    return false;
  return profile == Profile::giant ? is_giant(call) : fits(call, *profile, target_class);
}

bool is_selected(const RunResult& result, const Call& call) {
  return parse_filter(result.plan.only).matches(call) &&
         matches_profile(call, parse_profile(result.plan.profile), get_target_class(result.target_info));
}

void replay_entry(const CorpusEntry& entry, const fs::path& path, Executor& executor, FailureAnalyzer& analyzer,
                  RunResult& result) {
  const auto [verdict, replay_status] = replay(executor, entry);
  result.replayed.push_back({path, print(entry.calls), verdict.kind, replay_status, verdict.detail});
  // A known bug is not shrunk again in every run, even if it has never been shrunk successfully.
  const bool is_known = is_failure(verdict.kind) &&
                        find_known_issue(analyzer.known_issues(), result.target_info, entry.calls, verdict) != nullptr;
  // A rejection that the contract permits fails only by its entry, so it cannot be shrunk.
  const bool must_not_reject = entry.verdict.kind == VerdictKind::pass && verdict.kind == VerdictKind::bad_status;
  if (is_known || must_not_reject || (replay_status == ReplayStatus::reproduced && entry.is_shrunk)) {
    analyzer.adopt(entry, path, verdict);
  } else if (is_failure(verdict.kind)) {
    analyzer.analyze_failure({entry.calls, verdict, {}});
  } else if (verdict.kind == VerdictKind::skipped && !path.string().starts_with(get_bundled_path("corpus").string())) {
    // A bundled entry may need more memory than this GPU has, but a user's entry must be checked.
    result.gaps.push_back(path.string() + " was skipped: " + verdict.detail);
  }
}

/// A filter may be wider than its bug, so only many passes and no failure suggest a fix.
State retest_issue(const KnownIssue& issue, Executor& executor, FailureAnalyzer& analyzer, const RunResult& result) {
  constexpr std::int64_t kMaxCasesPerFilter = 300;
  constexpr std::int64_t kMinPassCount = 20;
  constexpr double kRetestTimeoutSeconds = 3;
  const double deadline = now() + kRetestTimeoutSeconds;
  std::int64_t pass_count = 0;
  for (const Filter& filter : issue.filters) {
    // The run's own filter and profile also apply, so that an issue outside them is skipped at once.
    Filter desired = parse_filter(result.plan.only);
    append_all(desired.conditions, filter.conditions);
    CaseGenerator generator(get_target_class(result.target_info), parse_profile(result.plan.profile), desired,
                            result.plan.seed);
    for (std::int64_t case_index = 0; case_index < kMaxCasesPerFilter && now() < deadline; ++case_index) {
      const TestCase calls = generator.generate_any_case(case_index);
      if (calls.empty()) break;
      if (is_suppressed(analyzer.dedup_rules(), calls.back())) continue;
      const Verdict verdict = executor.check(calls);
      if (verdict.kind == VerdictKind::pass) ++pass_count;
      if (is_failure(verdict.kind)) analyzer.analyze_failure({calls, verdict, {}});
      if (issue.corrupts_library_state) executor.restart_worker();
      if (has_finding(analyzer.findings(), issue.id)) return State::fails;
    }
  }
  return pass_count >= kMinPassCount ? State::stopped_failing : State::not_met;
}

}  // namespace

LoadedCorpus read_corpus(const std::vector<fs::path>& directories, RunResult& result) {
  LoadedCorpus corpus;
  for (const fs::path& directory : directories) {
    if (!fs::is_directory(directory)) continue;
    for (const fs::path& path : list_entries(directory)) {
      // Entries are sharded by file name, since shards list a shared directory at different times.
      const auto shard = hash_text(path.filename().string()) % static_cast<std::size_t>(result.plan.shards);
      if (std::cmp_not_equal(shard, result.plan.shard)) continue;
      std::optional<CorpusEntry> entry;
      try {
        entry = read_entry(path);
      } catch (const InputError& error) {
        // Another run may have just replaced its unshrunk entry.
        if (fs::exists(path)) result.damaged.emplace_back(error.what());
        continue;
      }
      if (!entry->target_info.target.empty() && entry->target_info.target != result.target_info.target) continue;
      if (is_selected(result, entry->failing_call())) {
        corpus.selected_entries.push_back({path, std::move(*entry)});
      } else {
        corpus.excluded_entries.push_back(std::move(*entry));
      }
    }
  }
  return corpus;
}

void replay_entries(std::span<const CorpusFile> entries, Executor& executor, FailureAnalyzer& analyzer,
                    RunResult& result) {
  for (const auto& [path, entry] : entries) replay_entry(entry, path, executor, analyzer, result);
}

std::vector<DedupRule> add_fatal_issue_suppressions(std::vector<DedupRule> dedup_rules,
                                                    const std::vector<KnownIssue>& issues,
                                                    const TargetInfo& target_info) {
  for (const KnownIssue& issue : issues) {
    if (!issue.is_active(target_info) || !issue.requires_suppression()) continue;

    for (const Filter& filter : issue.filters) dedup_rules.push_back(DedupRule::make_suppression(filter));
  }
  return dedup_rules;
}

void recheck_known_issues(Executor& executor, FailureAnalyzer& analyzer, std::span<const CorpusEntry> excluded_entries,
                          RunResult& result) {
  for (const KnownIssue& issue : analyzer.known_issues()) {
    if (!issue.applies_to_target(result.target_info)) continue;
    State state = issue.has_expired() ? State::expired : State::fails;
    if (state == State::fails && !has_finding(analyzer.findings(), issue.id))
      state = retest_issue(issue, executor, analyzer, result);
    const auto matches_issue = [&](const CorpusEntry& entry) {
      return issue.matches_failure(entry.calls, entry.verdict);
    };
    if (state == State::stopped_failing && std::ranges::any_of(excluded_entries, matches_issue)) state = State::not_met;
    result.known_issues.push_back({issue.id, issue.title, state});
  }
}

}  // namespace gemmfuzz
