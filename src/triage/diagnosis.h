#pragma once

#include "analysis/failure_analyzer.h"
#include "executor/worker_executor.h"
#include "triage/parsed_log.h"

namespace gemmfuzz {

struct Diagnosis {
  enum class Conclusion : std::uint8_t {
    caller,
    unsupported,
    environment,
    known_bug,
    new_bug,
    not_reproduced,
    not_run,
    need_more
  };

  Conclusion conclusion = Conclusion::need_more;
  std::string summary;
  std::vector<std::string> evidence, not_tested;
  std::string next_step;
  std::vector<CandidateCall> calls;
  std::vector<std::string> similar_issues, workarounds;
  std::optional<Finding> finding;

  void conclude(Conclusion new_conclusion, std::string reason, std::string_view advice);
};

std::string_view to_string(Diagnosis::Conclusion conclusion);

/// Diagnoses from the log and the contract alone. The conclusion is `not_run` if the calls must be run to decide.
Diagnosis diagnose(const ParsedLog& parsed_log, const std::vector<KnownIssue>& known_issues);

/// Runs the calls of a `not_run` diagnosis, each in a fresh worker, and shrinks a failure. Throws EnvironmentError if
/// the target cannot be opened.
void test_calls(Diagnosis& diagnosis, const ParsedLog& parsed_log, WorkerExecutor& executor, FailureAnalyzer& analyzer);

/// Returns the variants of the failing `call` that pass, each as a description and a case line.
std::vector<std::string> find_workarounds(const Call& call, WorkerExecutor& executor);

}  // namespace gemmfuzz
