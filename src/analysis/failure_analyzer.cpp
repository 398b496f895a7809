#include "analysis/failure_analyzer.h"

#include "findings/deduplication.h"
#include "findings/kernel_name.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "model/edit.h"
#include "oracle/call_expectation.h"

namespace gemmfuzz {
namespace {

/// Unreproduced failures cannot be shrunk, so only their signatures distinguish them.
bool are_indistinguishable(const CorpusEntry& left, const CorpusEntry& right) {
  const auto is_unreproduced = [](const CorpusEntry& entry) { return entry.repeats == 0 && entry.runs > 0; };
  return left.id == right.id || (is_unreproduced(left) && is_unreproduced(right) &&
                                 get_failure_signature(left.verdict) == get_failure_signature(right.verdict));
}

/// Returns copies of `call`, each with one size, stride or other numeric key taken from `other`.
std::vector<TestCase> make_crossovers(const Call& call, const Call& other) {
  std::vector<TestCase> crossovers;
  for (const Key& key : keys()) {
    const bool is_numeric =
        key.category == KeyCategory::size || key.category == KeyCategory::stride || key.category == KeyCategory::number;
    if (is_numeric && key.get(call) != key.get(other) && !key.is_default(other)) {
      crossovers.push_back({edited(call, key, key.get(other), StridePolicy::alignment)});
    }
  }
  return crossovers;
}

}  // namespace

const KnownIssue* FailureAnalyzer::match_known_issue(const TestCase& calls, const Verdict& verdict) {
  return find_known_issue(known_issues_, executor_->target_info(), calls, verdict);
}

void FailureAnalyzer::count_hit(std::size_t finding_index, const Failure& failure) {
  ++findings_[finding_index].hits;
  if (failure.position >= 0) findings_[finding_index].record_generation_time(failure.found_at);
}

std::optional<std::size_t> FailureAnalyzer::attribute(const Failure& failure) {
  const std::optional<std::size_t> finding_index = rule_set_.match_failure(failure);
  if (finding_index) count_hit(*finding_index, failure);
  return finding_index;
}

CorpusEntry FailureAnalyzer::make_entry(const TestCase& calls, const Verdict& verdict, const Failure& failure) {
  CorpusEntry entry;
  entry.id = make_entry_id(calls, verdict);
  entry.calls = calls;
  entry.original = failure.calls;
  entry.is_shrunk = false;
  entry.verdict = verdict;
  entry.verdict.kernels = demangle(verdict.kernels);
  entry.input_data_hash = compute_input_data_hash(calls);
  entry.target_info = executor_->target_info();
  return entry;
}

std::size_t FailureAnalyzer::record_finding(const CorpusEntry& entry, const fs::path& path, const Failure& failure) {
  const KnownIssue* const issue = match_known_issue(entry.calls, entry.verdict);
  const auto existing = std::ranges::find_if(findings_, [&](const Finding& finding) {
    return issue != nullptr ? finding.known_issue == issue->id
                            : finding.is_new() && are_indistinguishable(finding.entry, entry);
  });
  const auto index = static_cast<std::size_t>(existing - findings_.begin());
  if (existing == findings_.end())
    findings_.push_back({entry, path, issue != nullptr ? issue->id : "", 0, failure.found_at});
  count_hit(index, failure);
  if (issue != nullptr) {
    rule_set_.add_rules(index, *issue);
  } else {
    rule_set_.add_rules(index, entry);
  }
  const bool is_reviewed = issue != nullptr && issue->matches_failure(failure.calls, failure.verdict);
  if (entry.region && !is_reviewed) rule_set_.add_generalized_rule(index, entry, *entry.region, failure);
  return index;
}

/// An over-read that is fatal only with a guard page need not prevent value checks of its calls.
void FailureAnalyzer::test_guard_page(std::size_t finding_index, const CorpusEntry& entry) {
  const Call& call = entry.failing_call();
  if (!entry.verdict.cause.is_invalid_access() || rule_set_.has_tested_guard_page(finding_index) || entry.is_flaky() ||
      is_giant(call) || is_invalid_or_empty(call))
    return;
  TestCase unguarded = entry.calls;
  for (Call& unguarded_call : unguarded) unguarded_call.guard = GuardPageSide::none;
  rule_set_.set_needs_guard_page(finding_index,
                                 unguarded != entry.calls && !is_fatal(executor_->check(unguarded).kind));
}

std::optional<std::size_t> FailureAnalyzer::find_duplicate(FailureShrinker& shrinker, const CorpusEntry& entry) {
  if (const DedupRule* rule = find_dedup_rule(dedup_rules(), shrinker.calls(), shrinker.verdict()))
    return rule->finding;
  const std::string dedup_key = make_dedup_key(entry.calls, entry.verdict);
  for (std::size_t index = 0; index < findings_.size(); ++index) {
    const CorpusEntry& other = findings_[index].entry;
    // Known issues are skipped: a failure is new unless the reviewed filter matches it.
    if (!findings_[index].is_new() || !other.is_shrunk ||
        !are_compatible(entry.verdict.cause.access, other.verdict.cause.access))
      continue;
    if (have_matching_signature(entry, other) ||
        (entry.target_info.is_gpu() && have_same_options_or_kernel(entry, other)))
      return index;
    if (dedup_key != make_dedup_key(other.calls, other.verdict)) continue;
    // The same keys matter, with different values. If both are one bug, some crossover of the two calls fails too.
    std::vector<TestCase> crossovers = make_crossovers(entry.failing_call(), other.failing_call());
    if (crossovers.size() <= 1 && entry.calls.size() > 1) return index;
    std::erase_if(crossovers,
                  [&](const TestCase& crossover) { return other.region && other.region->matches(crossover[0]); });
    if (entry.calls.size() > 1 || std::ranges::any_of(crossovers, [&](const TestCase& crossover) {
          return shrinker.reproduces_failure(crossover);
        }))
      return index;
  }
  return std::nullopt;
}

FailureAnalyzer::AnalysisResult FailureAnalyzer::merge_into_finding(std::size_t duplicate_index,
                                                                    const CorpusEntry& shrunk, const Failure& failure) {
  count_hit(duplicate_index, failure);
  rule_set_.add_generalized_rule(
      duplicate_index, shrunk,
      findings_[duplicate_index].entry.region.value_or(Filter{{in_family_of(shrunk.failing_call().op)}}), failure);
  return {std::nullopt, duplicate_index};
}

/// Makes algorithms explicit: an entry must not depend on the algorithm that a seed selects on one GPU, and a worker
/// that hangs or crashes does not report its selection.
CorpusEntry FailureAnalyzer::resolve_algorithms(CorpusEntry entry) {
  entry.calls = executor_->resolve_algorithm_seeds(entry.calls);
  entry.nearest_passing = executor_->resolve_algorithm_seeds(entry.nearest_passing);
  if (entry.verdict.kind == VerdictKind::hang || (is_fatal(entry.verdict.kind) && entry.repeats == 0))
    entry.verdict.algorithm = executor_->resolve_algorithm(entry.failing_call());
  return entry;
}

FailureAnalyzer::AnalysisResult FailureAnalyzer::reproduce_and_shrink(const Failure& failure) {
  const ReproductionResult confirmed = confirm_failure(*executor_, failure);
  CorpusEntry unshrunk_entry = make_entry(confirmed.calls, confirmed.verdict, failure);
  unshrunk_entry.repeats = confirmed.repeats;
  unshrunk_entry.runs = confirmed.runs;
  if (confirmed.repeats == 0 && failure.verdict.cause.is_starved) {
    unreproduced_timeouts_.push_back(failure.calls);
    return {};
  }
  const bool is_known_fault =
      is_fatal(confirmed.verdict.kind) && match_known_issue(confirmed.calls, confirmed.verdict) != nullptr;
  const bool hangs_gpu = confirmed.verdict.kind == VerdictKind::hang && executor_->target_info().is_gpu();
  if (confirmed.repeats == 0 || ((is_known_fault || hangs_gpu) && !shrinks_known_faults_)) return {unshrunk_entry};

  FailureShrinker shrinker(*executor_, confirmed, shrink_budget_seconds_, dedup_rules(), known_issues_);
  shrinker.stabilize_failure();
  bool is_shrunk = false;
  for (const ShrinkMode mode :
       {shrinker.was_fatal() || is_invalid_or_empty(shrinker.calls().back()) ? ShrinkMode::crash : ShrinkMode::quick,
        ShrinkMode::exhaustive}) {
    is_shrunk = shrinker.shrink(mode);
    is_shrunk &= shrinker.select_simplest_data();
    const CorpusEntry shrunk = make_entry(shrinker.calls(), shrinker.verdict(), failure);
    if (const std::optional<std::size_t> duplicate_index = find_duplicate(shrinker, shrunk))
      return merge_into_finding(*duplicate_index, shrunk, failure);
  }

  const bool is_flaky = confirmed.repeats < confirmed.runs;
  const bool needs_worker_restart = shrinker.calls().size() > 1 || (is_fatal(shrinker.verdict().kind) && !is_flaky);
  const std::int64_t run_count = needs_worker_restart ? 2 : is_flaky ? 100 : 10;
  const ReproductionResult final = measure_failure_rate(*executor_, shrinker.calls(), shrinker.verdict(), run_count);
  if (final.repeats == 0) {
    // The shrunk case does not fail, as happens when a flaky fault was classified as deterministic.
    const ReproductionResult rerun = measure_failure_rate(*executor_, confirmed.calls, confirmed.verdict, 4);
    unshrunk_entry.repeats += rerun.repeats;
    unshrunk_entry.runs += rerun.runs;
    return {unshrunk_entry};
  }
  CorpusEntry entry = make_entry(final.calls, final.verdict, failure);
  entry.is_shrunk = is_shrunk;
  entry.repeats = final.repeats;
  entry.runs = final.runs;
  const Generalization generalization = shrinker.generalize_failure();
  entry.region = generalization.region;
  if (generalization.nearest_passing) {
    entry.nearest_passing = entry.calls;
    entry.nearest_passing[entry.verdict.call] = *generalization.nearest_passing;
  }
  const auto duplicate = std::ranges::find_if(findings_, [&](const Finding& other) {
    return other.is_new() && have_same_fatal_modulo_conditions(entry, other.entry);
  });
  if (duplicate == findings_.end() || match_known_issue(entry.calls, entry.verdict) != nullptr) return {entry};
  const auto duplicate_index = static_cast<std::size_t>(duplicate - findings_.begin());
  rule_set_.add_rules(duplicate_index, entry);
  return merge_into_finding(duplicate_index, entry, failure);
}

std::optional<std::size_t> FailureAnalyzer::analyze_failure(const Failure& failure) {
  if (const std::optional<std::size_t> finding_index = attribute(failure)) return finding_index;
  const CorpusEntry unshrunk = make_entry(failure.calls, failure.verdict, failure);
  const fs::path pending = unshrunk_path(corpus_, unshrunk.id);
  AnalysisResult analysis;
  fs::path path;
  try {
    write_file(pending, print(unshrunk));
    path = pending;
    analysis = reproduce_and_shrink(failure);
    if (analysis.entry) {
      analysis.entry = resolve_algorithms(*analysis.entry);
      write_file(entry_path(corpus_, analysis.entry->id), print(*analysis.entry));
    }
  } catch (...) {
    record_finding(analysis.entry.value_or(unshrunk), path, failure);
    throw;
  }
  fs::remove(pending);
  if (!analysis.entry) return analysis.duplicate_index;
  const std::size_t finding_index = record_finding(*analysis.entry, entry_path(corpus_, analysis.entry->id), failure);
  test_guard_page(finding_index, *analysis.entry);
  return finding_index;
}

std::optional<std::size_t> FailureAnalyzer::save_unanalyzed(const Failure& failure) {
  const CorpusEntry entry = make_entry(failure.calls, failure.verdict, failure);
  const fs::path path = unshrunk_path(corpus_, entry.id);
  write_file(path, print(entry));
  const auto may_be_duplicate = [&](const Finding& other) {
    return other.is_new() && get_failure_signature(other.entry.verdict) == get_failure_signature(entry.verdict) &&
           get_family(other.entry.failing_call().op) == get_family(entry.failing_call().op);
  };
  if (match_known_issue(entry.calls, entry.verdict) == nullptr && std::ranges::any_of(findings_, may_be_duplicate))
    return std::nullopt;
  return record_finding(entry, path, failure);
}

std::optional<std::size_t> FailureAnalyzer::save_unreproduced(const Failure& failure) {
  if (failure.verdict.cause.is_starved) {
    unreproduced_timeouts_.push_back(failure.calls);
    return std::nullopt;
  }
  CorpusEntry entry = make_entry(failure.calls, failure.verdict, failure);
  entry.runs = 2;
  const fs::path path = entry_path(corpus_, entry.id);
  write_file(path, print(entry));
  // The entry is saved first, since resolving the algorithms can be interrupted.
  entry = resolve_algorithms(entry);
  write_file(path, print(entry));
  return record_finding(entry, path, failure);
}

void FailureAnalyzer::adopt(const CorpusEntry& entry, const fs::path& path, const Verdict& verdict) {
  const Failure failure{entry.calls, verdict, {}, 0};
  // If the filters of two known issues overlap, their order in the file decides, not the order of the entries.
  if (match_known_issue(entry.calls, verdict) == nullptr && attribute(failure)) return;
  const std::size_t count = findings_.size();
  CorpusEntry current = entry;
  current.verdict = make_entry(entry.calls, verdict, failure).verdict;
  const std::size_t finding_index = record_finding(current, path, failure);
  if (findings_.size() > count) findings_.back().was_replayed = true;
  test_guard_page(finding_index, current);
}

}  // namespace gemmfuzz
