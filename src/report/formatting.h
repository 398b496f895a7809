// Text formatting shared by the report formats.
#pragma once

#include "results/run_result.h"

namespace gemmfuzz {

/// Returns text such as "cuBLAS 13.1.0 on NVIDIA H100".
std::string describe(const TargetInfo& target_info);
/// Formats `number` with commas as thousands separators.
std::string format_with_commas(std::int64_t number);
/// Returns text such as "1 case" or "1,200 cases".
std::string format_count(std::int64_t number, std::string_view noun);
/// Returns the verdict's detail, with the expected and actual values where they apply.
std::string describe(const Verdict& verdict);
std::string_view describe(KnownIssueStatus::State state);
/// Returns one line with the run's case count, duration, throughput and kernel count.
std::string format_summary_line(const RunResult& result);
/// Returns text such as "2 new findings, 1 known".
std::string describe_findings(const RunResult& result);
/// Returns text such as "NEW, 12 hits, flaky: 3 of 100 reruns".
std::string describe_finding_status(const Finding& finding);

/// Joins `arguments` into a command line, quoting each for the shell.
std::string format_shell_command(const std::vector<std::string>& arguments);
std::string format_rerun_command(const Finding& finding, const RunResult& result);

}  // namespace gemmfuzz
