#include "fuzz/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>

#include "fuzz/generator/case_generator.h"
#include "model/case_line.h"
#include "model/routine_name.h"
#include "results/outcome_file.h"
#include "support/errors.h"

namespace gemmfuzz {
namespace {

/// The other run's outcomes on the cases that reproduce one finding.
struct CounterpartOutcomes {
  std::int64_t pass_count = 0, unsupported_count = 0, same_kind_count = 0, other_kind_count = 0;

  void add(VerdictKind own, VerdictKind counterpart) {
    if (counterpart == VerdictKind::skipped) return;
    if (!is_failure(counterpart)) {
      ++(counterpart == VerdictKind::pass ? pass_count : unsupported_count);
    } else {
      ++(are_equivalent_kinds(own, counterpart) ? same_kind_count : other_kind_count);
    }
  }
  [[nodiscard]] std::int64_t total() const {
    return pass_count + unsupported_count + same_kind_count + other_kind_count;
  }
};

class OutcomeReader {
 public:
  explicit OutcomeReader(const RecordedRun& run) : file_(run.outcomes, std::ios::binary) {
    const fs::path& path = run.outcomes;
    if (!file_)
      throw InputError(fmt::format("{} is missing; compare needs the reports of `fuzz --no-guidance`, not merged ones",
                                   path.string()));
    if (const auto record_count = fs::file_size(path) / sizeof(CaseOutcome);
        std::cmp_not_equal(record_count, run.result.positions)) {
      throw InputError(fmt::format("{} holds {} outcomes, but its run generated {} cases; is it truncated?",
                                   path.string(), record_count, run.result.positions));
    }
  }
  CaseOutcome next() {
    CaseOutcome outcome;
    return file_.read(reinterpret_cast<char*>(&outcome), sizeof outcome) ? outcome : CaseOutcome();
  }
  [[nodiscard]] bool has_ended() const { return !file_; }

 private:
  std::ifstream file_;
};

void require_same_cases(const RunResult& old_run, const RunResult& new_run, CaseGenerator& generator) {
  if (old_run.plan.is_guided || new_run.plan.is_guided)
    throw InputError("guided runs draw different cases; make both reports with --no-guidance and one --seed");
  if (old_run.plan != new_run.plan || get_target_class(old_run.target_info) != get_target_class(new_run.target_info)) {
    throw InputError(
        "the two runs drew different cases; give both the same --target, --seed, --profile, --only and --shard");
  }
  if (const std::string own = generator.fingerprint();
      old_run.case_fingerprint != own || new_run.case_fingerprint != own) {
    throw InputError(
        "a report comes from a release of gemmfuzz that draws other cases; make both, and compare them, with one "
        "release");
  }
}

class RunComparator {
 public:
  RunComparator(const RecordedRun& old_run, const RecordedRun& new_run)
      : old_(&old_run.result),
        new_(&new_run.result),
        generator_(get_target_class(new_->target_info), new_->plan),
        old_counterparts_(old_->findings.size()),
        new_counterparts_(new_->findings.size()) {
    require_same_cases(*old_, *new_, generator_);
    OutcomeReader old_reader(old_run);
    OutcomeReader new_reader(new_run);
    for (std::int64_t shard_case_index = 0; !old_reader.has_ended() && !new_reader.has_ended(); ++shard_case_index) {
      const CaseOutcome old_outcome = old_reader.next();
      add(shard_case_index, old_outcome, new_reader.next());
    }
    add_replays(*old_, *new_, old_counterparts_);
    add_replays(*new_, *old_, new_counterparts_);
  }

  RunDiff finish() {
    for (const auto& [finding, outcomes] : std::views::zip(new_->findings, new_counterparts_))
      classify_new_finding(finding, outcomes);
    for (const auto& [finding, outcomes] : std::views::zip(old_->findings, old_counterparts_))
      classify_old_finding(finding, outcomes);
    if (2 * result_.cases < new_->statistics.total().checked) {
      result_.gaps.push_back(fmt::format("the old run covers only {} of the {} cases that the new one checked",
                                         result_.cases, new_->statistics.total().checked));
    }
    // If there is a new finding, the unanalyzed failures are most likely its duplicates.
    for (auto& [group_key, change] : result_.fresh.empty() ? unanalyzed_ : Groups())
      result_.fresh.push_back(std::move(change));
    for (auto& [group_key, change] : unsupported_) result_.newly_unsupported.push_back(std::move(change));
    return std::move(result_);
  }

 private:
  using Groups = std::map<std::string, OutcomeChange>;

  static void add_to_group(Groups& groups, const TestCase& calls, VerdictKind kind) {
    if (calls.empty()) return;
    OutcomeChange& change =
        groups[fmt::format("{} {} {}", routine_name(calls.back()), info(calls.back().type).name, to_string(kind))];
    const std::string line = print(calls);
    if (change.cases++ == 0 || line.size() < change.calls.size()) change.calls = line;
    change.kind = kind;
  }

  static bool record_counterpart(std::vector<CounterpartOutcomes>& counterparts, CaseOutcome own,
                                 VerdictKind counterpart) {
    const std::optional<std::size_t> finding = own.finding();
    if (!finding || *finding >= counterparts.size()) return false;
    counterparts[*finding].add(own.kind(), counterpart);
    return true;
  }

  void add(std::int64_t shard_case_index, CaseOutcome old_outcome, CaseOutcome new_outcome) {
    if (old_outcome.kind() == VerdictKind::skipped || new_outcome.kind() == VerdictKind::skipped) return;
    ++result_.cases;
    record_counterpart(old_counterparts_, old_outcome, new_outcome.kind());
    const bool is_analyzed = record_counterpart(new_counterparts_, new_outcome, old_outcome.kind());
    // A timeout without a finding was not reproduced.
    if (old_outcome.kind() != VerdictKind::pass || new_outcome.kind() == VerdictKind::pass ||
        new_outcome.kind() == VerdictKind::hang || is_analyzed)
      return;
    add_to_group(new_outcome.kind() == VerdictKind::unsupported ? unsupported_ : unanalyzed_,
                 generator_.draw_case(new_->plan.get_case_index(shard_case_index)), new_outcome.kind());
  }

  static void add_replays(const RunResult& own, const RunResult& counterpart,
                          std::vector<CounterpartOutcomes>& counterparts) {
    std::map<std::string, VerdictKind> kinds;
    for (const ReplayedEntry& entry : counterpart.replayed) kinds[entry.calls] = entry.kind;
    for (std::size_t index = 0; index < counterparts.size(); ++index) {
      const CorpusEntry& entry = own.findings[index].entry;
      const auto found = kinds.find(print(entry.calls));
      const auto original = found != kinds.end() ? found : kinds.find(print(entry.original));
      if (original != kinds.end()) counterparts[index].add(entry.verdict.kind, original->second);
    }
  }

  static bool has_duplicate(const Finding& finding, const RunResult& other) {
    return std::ranges::any_of(other.findings,
                               [&](const Finding& counterpart) { return are_duplicates(finding, counterpart); });
  }
  static OutcomeChange make_change(const Finding& finding, std::int64_t cases) {
    return {print(finding.entry.calls), finding.entry.verdict.kind, cases, finding};
  }

  void classify_new_finding(const Finding& finding, const CounterpartOutcomes& outcomes) {
    const bool is_old = has_duplicate(finding, *old_);
    // Whether an out-of-bounds access faults or a flaky call fails is random, so it does not make an old bug new.
    const bool is_nondeterministic = finding.entry.is_flaky() || is_fatal(finding.entry.verdict.kind);
    const std::int64_t regressed_count =
        outcomes.pass_count + outcomes.unsupported_count + (is_old ? 0 : outcomes.other_kind_count);
    if (regressed_count > 0 && !(is_old && is_nondeterministic)) {
      result_.fresh.push_back(make_change(finding, regressed_count));
    } else if (is_old || outcomes.same_kind_count > 0) {
      result_.unchanged.push_back(make_change(finding, outcomes.total()));
    } else {
      result_.not_compared.push_back(make_change(finding, outcomes.total()));
      result_.gaps.push_back("the old run has no result for this failure of the new one: " +
                             print(finding.entry.calls));
    }
  }

  void classify_old_finding(const Finding& finding, const CounterpartOutcomes& outcomes) {
    if (outcomes.same_kind_count > 0 || has_duplicate(finding, *new_)) return;
    (outcomes.pass_count > 0 ? result_.fixed : result_.not_compared).push_back(make_change(finding, outcomes.total()));
  }

  const RunResult *old_, *new_;
  CaseGenerator generator_;
  std::vector<CounterpartOutcomes> old_counterparts_, new_counterparts_;
  Groups unanalyzed_, unsupported_;
  RunDiff result_;
};

}  // namespace

RunDiff compare_runs(const RecordedRun& old_run, const RecordedRun& new_run) {
  return RunComparator(old_run, new_run).finish();
}

}  // namespace gemmfuzz
