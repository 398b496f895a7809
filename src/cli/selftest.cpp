#include "fuzz/selftest/selftest.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "report/formatting.h"
#include "report/result_json.h"

namespace gemmfuzz {

ExitStatus selftest_command(const CliOptions& options) {
  using Outcome = FaultInjectionResult::Outcome;
  constexpr std::array<std::string_view, 3> kOutcomes = {"caught", "missed", "not_applicable"};
  // Each job has two workers, and each worker a context on the GPU.
  constexpr int kMaxJobs = 4;
  const std::vector<FaultInjectionResult> results =
      run_selftest(options.worker, options.plan.seed, std::min(options.jobs, kMaxJobs));
  const std::int64_t detected_count = std::ranges::count(results, Outcome::caught, &FaultInjectionResult::outcome);
  const std::int64_t undetected_count = std::ranges::count(results, Outcome::missed, &FaultInjectionResult::outcome);

  Json faults = Json::array();
  std::string text;
  for (const FaultInjectionResult& result : results) {
    const std::string_view outcome = kOutcomes[static_cast<std::size_t>(result.outcome)];
    faults.push_back({{"name", result.name},
                      {"outcome", outcome},
                      {"kind", result.kind},
                      {"case", result.calls},
                      {"cases", result.cases}});
    text += fmt::format("{:<23} {}", result.name, outcome);
    if (result.outcome == Outcome::caught) text += fmt::format(" as {}", to_string(result.kind));
    text += result.cases > 0 ? fmt::format(" in {}\n", format_count(result.cases, "case")) : "\n";
  }
  text += fmt::format("\n{} of {} planted faults caught on {}, seed {}.\n", detected_count,
                      detected_count + undetected_count, options.worker.target.name, options.plan.seed);
  fmt::print("{}", options.json_output ? print(Json{{"caught", detected_count},
                                                    {"missed", undetected_count},
                                                    {"seed", options.plan.seed},
                                                    {"faults", faults}})
                                       : text);
  return undetected_count == 0 ? ExitStatus::success : ExitStatus::new_findings;
}

}  // namespace gemmfuzz
