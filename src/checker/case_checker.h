#pragma once

#include <functional>
#include <span>

#include "checker/evaluate_verdict.h"
#include "checker/memory_pool.h"
#include "checker/stage_profiler.h"

namespace gemmfuzz {

/// Checks cases on one thread: runs the oracle, leases memory, issues the calls and verifies the results.
class CaseChecker {
 public:
  /// Called with the cases just before their library calls, and with an empty span after they finish.
  using WatchdogCallback = std::function<void(std::span<const TestCase>)>;

  static void unwatched(std::span<const TestCase> /*cases*/) {}

  CaseChecker(Target& target, MemoryPool& pool, OracleOptions options = {}, WatchdogCallback watchdog = unwatched);
  CaseChecker(const CaseChecker&) = delete;
  CaseChecker& operator=(const CaseChecker&) = delete;
  ~CaseChecker() = default;

  /// A case with its expected results.
  struct PreparedCase {
    std::vector<CallExecution> jobs;
    MemoryRequest memory;
    std::int64_t bytes = 0;
    Verdict verdict;  ///< Already final if `jobs` is empty.
    bool needs_confirmation = false;
  };

  [[nodiscard]] PreparedCase plan(const TestCase& calls) const;

  /// Returns one verdict for each case. Cases share one fill and one verification pass as far as memory allows.
  /// `overlapped_work` is called at most once, while the device works on the last of them. Throws DeviceFault.
  std::vector<Verdict> check(std::span<const TestCase> cases, std::span<PreparedCase> plans,
                             const std::function<void()>& overlapped_work);
  Verdict check(const TestCase& calls);

  /// Returns the algorithm that the lt `call` would use. It is not launched unless its heuristic is implicit.
  std::string resolve_algorithm(const Call& call);

  /// Known hangs are suppressed regardless of `launch_filter`.
  void set_launch_filter(LaunchFilter launch_filter) { launch_filter_ = std::move(launch_filter); }

  /// `observer` is called with the plans of the next library calls, once their operands have addresses.
  void set_placement_observer(std::function<void(std::span<const PreparedCase>)> observer) {
    placement_observer_ = std::move(observer);
  }
  [[nodiscard]] ExecutionContext& get_context() { return *context_; }
  [[nodiscard]] StageProfiler& stages() { return stages_; }

 private:
  void run(std::span<PreparedCase> plans, std::span<const TestCase> cases,
           const std::function<void()>& overlapped_work = {});
  void set_verdict(PreparedCase& plan, const VerificationContext& verification) const;
  [[nodiscard]] bool reproduces_on_exact_data(const TestCase& calls, Verdict& unconfirmed);

  const TargetInfo* target_info_;
  MemoryPool* pool_;
  OracleOptions options_;
  WatchdogCallback watchdog_;
  std::function<void(std::span<const PreparedCase>)> placement_observer_ = [](std::span<const PreparedCase>) {};
  std::unique_ptr<ExecutionContext> context_;
  LaunchFilter launch_filter_ = [](const Call&, const std::string&) { return false; };
  bool suppresses_all_ = false;
  RegionTable table_;
  StageProfiler stages_;
};

}  // namespace gemmfuzz
