#include "analysis/failure_shrinker.h"

#include "model/case_line.h"
#include "model/contract.h"
#include "model/edit.h"
#include "model/operand_keys.h"

namespace gemmfuzz {
namespace {

struct DeadlineExceeded {};

Call set_alignments(Call call, auto choose) {
  const Call before = call;
  for (const auto& [role, key] : kAlignmentKeys) {
    if (role == OperandRole::c || has_operand(before, role)) key().set(call, choose(before, role, key().get(before)));
  }
  complete(call, get_non_default_keys(call));
  return call;
}

}  // namespace

FailureShrinker::FailureShrinker(Executor& executor, ReproductionResult confirmed, double budget_seconds,
                                 std::vector<DedupRule> dedup_rules, std::vector<KnownIssue> known_issues)
    : executor_(&executor),
      confirmed_(std::move(confirmed)),
      calls_(confirmed_.calls),
      verdict_(confirmed_.verdict),
      budget_seconds_(budget_seconds),
      deadline_(executor.get_time() + budget_seconds),
      dedup_rules_(std::move(dedup_rules)),
      issues_to_avoid_(std::move(known_issues)) {
  if (is_known(calls_, verdict_)) issues_to_avoid_.clear();
}

bool FailureShrinker::is_known(const TestCase& calls, const Verdict& verdict) const {
  return find_known_issue(issues_to_avoid_, executor_->target_info(), calls, verdict) != nullptr;
}

/// The vendor would reject a report about a call that its documentation forbids, so such candidates are excluded.
bool FailureShrinker::is_valid_candidate(const TestCase& calls) const {
  const ContractResult original_contract =
      evaluate_contract(confirmed_.calls[confirmed_.verdict.call], executor_->target_info());
  return std::ranges::all_of(calls, [&](const Call& call) {
    if (!std::ranges::all_of(keys(), [&](const Key& key) { return key.accepts(key.get(call)); })) return false;
    const ContractResult contract = evaluate_contract(call, executor_->target_info());
    if (contract.expected_outcome == ExpectedOutcome::undefined) return false;
    if (calls.size() > 1 || original_contract.expected_outcome == ExpectedOutcome::must_refuse) return true;
    return contract.expected_outcome != ExpectedOutcome::must_refuse &&
           (!contract.misses_requirement || original_contract.misses_requirement);
  });
}

Outcome FailureShrinker::run_candidate(const TestCase& calls) {
  if (!is_valid_candidate(calls) ||
      is_known(calls,
               {.kind = verdict_.kind, .call = calls.size() - 1, .operand = verdict_.operand, .cause = verdict_.cause}))
    return Outcome::untestable;
  // A fault may be a duplicate of a suppressed one; any other failure must not trigger a suppressed fault.
  const auto is_suppressed_call = [&](const Call& call) { return is_suppressed(dedup_rules_, call); };
  if (!was_fatal() && std::ranges::none_of(confirmed_.calls, is_suppressed_call) &&
      std::ranges::any_of(calls, is_suppressed_call))
    return Outcome::untestable;
  // This run count misses a flaky failure with a probability of about 1/400.
  const std::int64_t run_count =
      confirmed_.repeats == confirmed_.runs ? 1 : std::min<std::int64_t>(6 * confirmed_.runs / confirmed_.repeats, 600);
  // The result is confirmed with the full timeout, so the search can use a shorter one.
  const double timeout_scale = verdict_.kind == VerdictKind::hang ? 0.1 : 1;
  for (std::int64_t count = 0; count < run_count; ++count) {
    if (confirmed_.calls.size() > 1) executor_->restart_worker();
    last_verdict_ = executor_->check_with_timeout(calls, timeout_scale);
    if (is_fatal(last_verdict_.kind)) ++fatal_verdict_count_;
    if (get_failure_signature(last_verdict_) == get_failure_signature(verdict_) &&
        are_compatible(last_verdict_.cause.access, verdict_.cause.access))
      return is_known(calls, last_verdict_) ? Outcome::untestable : Outcome::fails;
    if (last_verdict_.kind != VerdictKind::pass) return Outcome::untestable;
  }
  return Outcome::passes;
}

/// Detection of a wrong value depends on the data. Several variants make the outcome depend on the call only.
std::vector<TestCase> FailureShrinker::make_data_variants(const TestCase& calls) const {
  std::vector<TestCase> variants = {calls};
  if (!is_wrong_value(verdict_.kind) || calls.size() > 1) return variants;
  const auto add = [&](DataPattern data, std::int64_t seed) {
    TestCase variant = calls;
    variant[0].data = data;
    variant[0].seed = seed;
    if (!std::ranges::contains(variants, variant)) variants.push_back(variant);
  };
  add(calls[0].data, calls[0].seed + 5);  // Keeps the kind of special value.
  const Call unscaled = reset(calls[0], get_keys_in_categories({KeyCategory::data}));
  if (unscaled != calls[0]) variants.push_back({unscaled});
  if (!tries_all_data_ || is_giant(calls[0])) return variants;
  add(DataPattern::exact, 0);
  if (!is_integer(calls[0].type)) {
    for (const std::int64_t seed : {0, 1, 2, 6, 12}) add(DataPattern::precision, seed);
  }
  return variants;
}

Outcome FailureShrinker::run_data_variants(const TestCase& calls) {
  Outcome outcome = Outcome::untestable;
  for (const TestCase& variant : make_data_variants(calls)) {
    outcome = run_candidate(variant);
    if (outcome != Outcome::passes) break;
  }
  return outcome;
}

bool FailureShrinker::reproduces_failure(const TestCase& calls) { return run_data_variants(calls) == Outcome::fails; }

bool FailureShrinker::try_replace_call(const Call& call) {
  if (call == calls_[0]) return true;
  if (run_candidate({call}) != Outcome::fails) return false;
  calls_ = {call};
  verdict_ = last_verdict_;
  return true;
}

void FailureShrinker::stabilize_failure() {
  if (calls_.size() > 1) return;
  if (calls_[0].heuristic != 0 || calls_[0].tweak != 0) {
    Call default_call = calls_[0];
    default_call.heuristic = default_call.tweak = 0;
    if (!try_replace_call(default_call)) try_replace_call(set_explicit_algorithm(calls_[0], verdict_.algorithm));
  }
  if (verdict_.cause.is_invalid_access() && calls_[0].guard != GuardPageSide::none) {
    // An out-of-bounds write is fatal only on the side that has the guard page.
    Call flipped = calls_[0];
    flipped.guard = flipped.guard == GuardPageSide::end ? GuardPageSide::start : GuardPageSide::end;
    if (run_candidate({flipped}) != Outcome::fails && last_verdict_.kind == VerdictKind::stray_write) {
      calls_ = {flipped};
      verdict_ = last_verdict_;
    } else if (get_failure_signature(last_verdict_) != get_failure_signature(verdict_) &&
               calls_[0].guard == GuardPageSide::end) {
      try_replace_call(
          set_alignments(calls_[0], [](const Call&, OperandRole, std::int64_t) { return kAlignToGuardPage; }));
      return;
    }
  }
  try_replace_call(set_alignments(calls_[0], [](const Call& call, OperandRole role, std::int64_t align) {
    return align == kAlignToGuardPage ? pointer_alignment(call, role) : align;
  }));
}

bool FailureShrinker::shrink(ShrinkMode mode) {
  tries_all_data_ = mode == ShrinkMode::exhaustive;
  const auto still_fails = [&](const TestCase& candidate) {
    if (executor_->get_time() > deadline_) throw DeadlineExceeded();
    return reproduces_failure(candidate);
  };
  try {
    gemmfuzz::shrink(calls_, still_fails, mode);
    return true;
  } catch (const DeadlineExceeded&) {
    return false;
  }
}

bool FailureShrinker::select_simplest_data() {
  std::vector<TestCase> variants = make_data_variants(calls_);
  std::ranges::stable_sort(variants, {}, [](const TestCase& variant) {
    return std::tuple((get_non_default_keys(variant[0]) & get_keys_in_categories({KeyCategory::data})).any(),
                      variant[0].data, variant[0].seed);
  });
  if (is_fatal(verdict_.kind)) {
    // A rerun would only cost another worker restart.
    verdict_.call = calls_.size() - 1;
    return true;
  }
  for (const TestCase& variant : variants) {
    if (run_candidate(variant) != Outcome::fails) continue;
    calls_ = variant;
    verdict_ = last_verdict_;
    return true;
  }
  calls_ = confirmed_.calls;
  verdict_ = confirmed_.verdict;
  return false;
}

Generalization FailureShrinker::generalize_failure() {
  deadline_ = executor_->get_time() + budget_seconds_ / 2;
  fatal_verdict_count_ = 0;
  const std::size_t index = verdict_.call;
  const auto test_call = [&](const Call& call) {
    TestCase candidate = calls_;
    candidate[index] = call;
    constexpr int kMaxUnrelatedFaults = 3;
    const bool keeps_faulting =
        !is_fatal(verdict_.kind) && executor_->target_info().is_gpu() && fatal_verdict_count_ >= kMaxUnrelatedFaults;
    return executor_->get_time() > deadline_ || keeps_faulting ? Outcome::unknown : run_data_variants(candidate);
  };
  // A worker restart takes milliseconds on a CPU, and most of a second on a GPU.
  const bool needs_worker_restarts = is_fatal(verdict_.kind) || calls_.size() > 1;
  const bool is_expensive =
      verdict_.kind == VerdictKind::hang || (needs_worker_restarts && executor_->target_info().is_gpu());
  return gemmfuzz::explain(calls_[index], confirmed_.calls[confirmed_.verdict.call], test_call,
                           is_expensive ? ShrinkMode::crash : ShrinkMode::exhaustive);
}

}  // namespace gemmfuzz
