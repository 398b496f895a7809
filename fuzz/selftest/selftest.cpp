#include "fuzz/selftest/selftest.h"

#include <atomic>
#include <future>

#include "backends/fault_injection/fault_injection_target.h"
#include "executor/worker_executor.h"
#include "fuzz/generator/case_generator.h"
#include "model/case_line.h"

namespace gemmfuzz {
namespace {

using Outcome = FaultInjectionResult::Outcome;

bool is_expected_verdict(const FaultDefinition& fault, VerdictKind kind) {
  if (fault.kind == VerdictKind::crash) return kind == VerdictKind::crash || kind == VerdictKind::device_fault;
  return are_equivalent_kinds(kind, fault.kind);
}

FaultInjectionResult test_fault(const FaultDefinition& fault, WorkerConfig config, CaseGenerator generator,
                                WorkerExecutor& fault_free_executor) {
  constexpr std::int64_t kMaxCases = 5000;
  FaultInjectionResult result{std::string(fault.name)};
  config.target.fault_specs = {result.name};
  if (fault.kind == VerdictKind::hang) config.timeout = 2;
  WorkerExecutor executor(config);
  for (std::int64_t case_index = 0; case_index < kMaxCases; ++case_index) {
    const TestCase calls = generator.generate_any_case(case_index);
    if (calls.empty()) break;
    result.outcome = Outcome::missed;
    ++result.cases;
    const VerdictKind kind = executor.check(calls).kind;
    if (is_expected_verdict(fault, kind) && fault_free_executor.check(calls).kind == VerdictKind::pass)
      return {result.name, Outcome::caught, kind, print(calls), result.cases};
  }
  return result;
}

}  // namespace

std::vector<FaultInjectionResult> run_selftest(const WorkerConfig& config, std::uint64_t seed, int jobs) {
  WorkerConfig job_config = config;
  const TargetClass target_class = [&] {
    WorkerExecutor first(config);
    job_config.memory = first.setup().memory / 2 / jobs;
    return get_target_class(first.target_info());
  }();

  std::vector<FaultInjectionResult> results(faults().size());
  std::atomic<std::size_t> next = 0;
  const auto run_jobs = [&] {
    WorkerExecutor fault_free_executor(job_config);
    for (std::size_t index = next++; index < results.size(); index = next++) {
      const FaultDefinition& fault = faults()[index];
      const ProfileSelection profile = fault.meets_invalid_calls ? ProfileSelection(Profile::invalid) : std::nullopt;
      results[index] =
          test_fault(fault, job_config, CaseGenerator(target_class, profile, parse_filter(fault.trigger), seed),
                     fault_free_executor);
    }
  };
  std::vector<std::future<void>> threads(static_cast<std::size_t>(jobs));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, run_jobs);

  for (std::future<void>& thread : threads) thread.get();
  return results;
}

}  // namespace gemmfuzz
