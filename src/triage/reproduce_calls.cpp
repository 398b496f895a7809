// Runs the calls of a log and adds the results to its diagnosis.
#include <fmt/format.h>

#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "triage/diagnosis.h"

namespace gemmfuzz {
namespace {

using Conclusion = Diagnosis::Conclusion;

void conclude_failure(Diagnosis& diagnosis, const CandidateCall& candidate, const Finding& finding,
                      WorkerExecutor& executor) {
  diagnosis.finding = finding;
  diagnosis.workarounds = find_workarounds(candidate.call, executor);
  std::erase_if(diagnosis.similar_issues,
                [&](const std::string& similar_issue) { return similar_issue.starts_with(finding.known_issue + ":"); });
  if (finding.is_new()) {
    diagnosis.conclude(
        Conclusion::new_bug, "reproduced: a valid call fails here, and no known issue covers it",
        "Report it to the library's makers, with the program that `gemmfuzz repro` writes for its entry.");
  } else {
    diagnosis.conclude(Conclusion::known_bug, "reproduced: it is the known issue " + finding.known_issue,
                       "Use a workaround, or try another version of the library.");
  }
}

}  // namespace

void test_calls(Diagnosis& diagnosis, const ParsedLog& parsed_log, WorkerExecutor& executor,
                FailureAnalyzer& analyzer) {
  // Up to this many candidates each get a new worker. More calls share one, as they did in the logged program.
  constexpr std::size_t kMaxFreshWorkers = 12;
  constexpr std::size_t kMaxListed = 3;
  std::size_t passed_count = 0;
  std::size_t rejected_count = 0;
  std::size_t untested_count = 0;
  for (const CandidateCall& candidate : diagnosis.calls) {
    if (diagnosis.calls.size() <= kMaxFreshWorkers) executor.restart_worker();
    const Verdict verdict = executor.check({candidate.call});
    if (is_failure(verdict.kind)) {
      if (const auto finding = analyzer.analyze_failure({{candidate.call}, verdict, {}}))
        return conclude_failure(diagnosis, candidate, analyzer.findings()[*finding], executor);
    }
    passed_count += verdict.kind == VerdictKind::pass ? 1 : 0;
    rejected_count += verdict.kind == VerdictKind::unsupported && verdict.status != Status::success ? 1 : 0;
    if (verdict.kind != VerdictKind::pass && ++untested_count <= kMaxListed)
      diagnosis.not_tested.push_back(fmt::format("{}: {}", print(candidate.call), verdict.detail));
  }
  if (untested_count > kMaxListed)
    diagnosis.not_tested.push_back(fmt::format("{} more calls", untested_count - kMaxListed));
  if (rejected_count == diagnosis.calls.size() &&
      parsed_log.status.value_or(Status::not_supported) == Status::not_supported) {
    diagnosis.conclude(Conclusion::unsupported, "the library here refuses it too, as the manual allows",
                       "Change the types, layout or epilogue to ones that the manual promises.");
  } else if (passed_count > 0) {
    diagnosis.conclude(
        Conclusion::not_reproduced,
        fmt::format("{} of {} candidate calls pass here, with every element checked, and none fails", passed_count,
                    diagnosis.calls.size()),
        "Run `gemmfuzz doctor` and this command on the machine that wrote the log. If they pass there too, look "
        "for an earlier error with CUDA_LAUNCH_BLOCKING=1.");
  }
}

}  // namespace gemmfuzz
