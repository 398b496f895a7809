#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "executor/executor.h"

namespace gemmfuzz {

/// An executor whose verdicts come from a function, and whose clock advances only when it runs a case.
class FakeExecutor final : public Executor {
 public:
  /// Gives the kind of verdict of `call`. `earlier_calls` are those that the same worker has run.
  using Behavior = std::function<VerdictKind(const Call& call, const TestCase& earlier_calls)>;

  explicit FakeExecutor(Behavior behavior, double seconds_per_case = 0)
      : behavior_(std::move(behavior)), seconds_per_case_(seconds_per_case) {}

  const TargetInfo& target_info() override { return target_info_; }
  Verdict check_with_timeout(const TestCase& calls, double /*timeout_scale*/) override {
    ++case_count_;
    for (std::size_t index = 0; index < calls.size(); ++index) {
      const VerdictKind kind = behavior_(calls[index], worker_history_);
      worker_history_.push_back(calls[index]);
      if (is_fatal(kind)) restart_worker();
      if (kind != VerdictKind::pass) return {.kind = kind, .call = index};
    }
    return {};
  }
  void restart_worker() override { worker_history_.clear(); }
  std::string resolve_algorithm(const Call& /*call*/) override { return {}; }
  TestCase resolve_algorithm_seeds(TestCase calls) override { return calls; }
  [[nodiscard]] double get_time() const override { return seconds_per_case_ * case_count_; }

  [[nodiscard]] int get_case_count() const { return case_count_; }

 private:
  Behavior behavior_;
  double seconds_per_case_;
  TargetInfo target_info_{.target = "naive"};
  TestCase worker_history_;
  int case_count_ = 0;
};

/// Gives `kind` to each call whose m is `row_count`.
inline FakeExecutor::Behavior fail_at_row_count(std::int64_t row_count, VerdictKind kind) {
  return [=](const Call& call, const TestCase&) { return call.m == row_count ? kind : VerdictKind::pass; };
}

/// Gives `kind` to a call whose m is `row_count`, if its worker has run a call whose m is `earlier_row_count`.
inline FakeExecutor::Behavior fail_after_row_count(std::int64_t row_count, std::int64_t earlier_row_count,
                                                   VerdictKind kind) {
  return [=](const Call& call, const TestCase& earlier_calls) {
    return call.m == row_count && std::ranges::contains(earlier_calls, earlier_row_count, &Call::m) ? kind
                                                                                                    : VerdictKind::pass;
  };
}

/// Gives `kind` to every `period`-th call whose m is `row_count`.
inline FakeExecutor::Behavior fail_periodically(std::int64_t row_count, int period, VerdictKind kind) {
  return [=, run_count = 0](const Call& call, const TestCase&) mutable {
    return call.m == row_count && ++run_count % period == 0 ? kind : VerdictKind::pass;
  };
}

inline VerdictKind pass_every_call(const Call& /*call*/, const TestCase& /*earlier_calls*/) {
  return VerdictKind::pass;
}

}  // namespace gemmfuzz
