#include <fmt/ranges.h>

#include <fstream>
#include <iostream>

#include "cli/commands.h"
#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "report/formatting.h"
#include "report/result_json.h"
#include "support/errors.h"
#include "support/strings.h"
#include "triage/diagnosis.h"
#include "triage/log_reader.h"

namespace gemmfuzz {
namespace {

ParsedLog read_named_log(const std::string& name) {
  if (name == "-") return read_log(std::cin);
  std::ifstream file = open_to_read(name);
  return read_log(file);
}

/// Returns false if this machine cannot run the calls.
bool run_calls_locally(Diagnosis& diagnosis, const ParsedLog& parsed_log, const CliOptions& options) {
  constexpr double kShrinkingSeconds = 60;
  require_writable_directory(options.corpus);
  WorkerExecutor executor(options.worker);
  try {
    (void)executor.target_info();
  } catch (const EnvironmentError& error) {
    diagnosis.not_tested.push_back(fmt::format("nothing was run: {}", error.what()));
    return false;
  }
  FailureAnalyzer analyzer(executor, options.corpus, options.load_known_issues(), kShrinkingSeconds);
  test_calls(diagnosis, parsed_log, executor, analyzer);
  const std::string log_environment =
      parsed_log.library_version.empty()
          ? "the log names neither its library's version nor its GPU"
          : "the log is of cuBLAS " + parsed_log.library_version + " on a GPU that it does not name";
  diagnosis.not_tested.push_back(
      fmt::format("the reporter's machine: this was {}, and {}", describe(executor.target_info()), log_environment));
  diagnosis.not_tested.emplace_back("the program's own data, pointers and earlier calls");
  return diagnosis.conclusion != Diagnosis::Conclusion::not_run;
}

Json diagnosis_to_json(const Diagnosis& diagnosis, const ParsedLog& parsed_log) {
  Json calls = Json::array();
  for (const CandidateCall& candidate : diagnosis.calls)
    calls.push_back({{"case", print(candidate.call)}, {"assumed", candidate.assumed}, {"line", candidate.source.line}});
  Json json = {{"verdict", to_string(diagnosis.conclusion)},
               {"summary", diagnosis.summary},
               {"calls", calls},
               {"status", parsed_log.status ? to_string(*parsed_log.status) : ""},
               {"routine", parsed_log.routine},
               {"evidence", diagnosis.evidence},
               {"resembles", diagnosis.similar_issues},
               {"workarounds", diagnosis.workarounds},
               {"not_tested", diagnosis.not_tested},
               {"next_step", diagnosis.next_step}};
  if (const auto& finding = diagnosis.finding) {
    json["finding"] = {{"kind", finding->entry.verdict.kind},
                       {"case", print(finding->entry.calls)},
                       {"entry", finding->path.string()},
                       {"known_issue", finding->known_issue}};
  }
  return json;
}

void print_diagnosis(const Diagnosis& diagnosis) {
  constexpr std::size_t kMaxCallsShown = 6;
  const auto print_section = [](std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines)
      fmt::print("{:<11} {}\n", std::exchange(label, ""), escape_control_characters(line));
  };
  print_section("verdict", {fmt::format("{}: {}", to_string(diagnosis.conclusion), diagnosis.summary)});
  print_section("evidence", diagnosis.evidence);
  std::vector<std::string> calls;
  for (const CandidateCall& candidate :
       std::span(diagnosis.calls).first(std::min(diagnosis.calls.size(), kMaxCallsShown))) {
    calls.push_back(print(candidate.call) + (candidate.assumed.empty()
                                                 ? ""
                                                 : fmt::format("  (assumed: {})", fmt::join(candidate.assumed, ", "))));
  }
  if (diagnosis.calls.size() > calls.size())
    calls.push_back(fmt::format("and {} more; --calls prints them all", diagnosis.calls.size() - calls.size()));
  print_section("call", calls);
  if (const auto& finding = diagnosis.finding)
    print_section("shrunk", {print(finding->entry.calls), describe(finding->entry.verdict), finding->path.string()});
  if (diagnosis.finding)
    print_section("passes", diagnosis.workarounds.empty() ? std::vector<std::string>{"none of the usual workarounds"}
                                                          : diagnosis.workarounds);
  print_section("resembles", diagnosis.similar_issues);
  print_section("not tested", diagnosis.not_tested);
  print_section("next", {diagnosis.next_step});
}

}  // namespace

ExitStatus triage_command(const CliOptions& options) {
  if (options.operands.size() != 1) throw InputError("triage takes one log, or - for standard input");
  const ParsedLog parsed_log = read_named_log(options.operands.front());
  if (options.list_only) {
    for (const CandidateCall& candidate : parsed_log.failed.empty() ? parsed_log.logged : parsed_log.failed)
      fmt::print("{}\n", print(candidate.call));
    return ExitStatus::success;
  }
  Diagnosis diagnosis = diagnose(parsed_log, options.load_known_issues());
  bool could_run = true;
  if (diagnosis.conclusion == Diagnosis::Conclusion::not_run) {
    if (options.no_run) diagnosis.not_tested.emplace_back("nothing was run, as --no-run asks");
    could_run = options.no_run || run_calls_locally(diagnosis, parsed_log, options);
  }
  options.json_output ? fmt::print("{}", print(diagnosis_to_json(diagnosis, parsed_log))) : print_diagnosis(diagnosis);
  if (diagnosis.conclusion == Diagnosis::Conclusion::new_bug) return ExitStatus::new_findings;
  return could_run ? ExitStatus::success : ExitStatus::environment_error;
}

}  // namespace gemmfuzz
