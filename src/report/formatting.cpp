#include "report/formatting.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/case_line.h"
#include "support/ranges.h"
#include "support/strings.h"

namespace gemmfuzz {

std::string describe(const TargetInfo& target_info) {
  std::string library = target_info.target == "cublas"  ? "cuBLAS"
                        : target_info.target == "cblas" ? fs::path(target_info.library).filename().string()
                                                        : "the naive target";
  if (library.empty()) library = "CBLAS";
  if (!target_info.version.empty()) library += " " + target_info.version;
  if (!target_info.toolkit.empty()) library += fmt::format(" (CUDA Toolkit {})", target_info.toolkit);
  return escape_control_characters(target_info.device.empty() ? library
                                                              : fmt::format("{} on {}", library, target_info.device));
}

std::string format_with_commas(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string format_count(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", format_with_commas(number), noun, number == 1 ? "" : "s");
}

std::string describe(const Verdict& verdict) {
  const bool is_detail_sufficient = verdict.expected.empty() || is_fatal(verdict.kind);
  return escape_control_characters(
      is_detail_sufficient ? verdict.detail
                           : fmt::format("{}: expected {}, got {}", verdict.detail, verdict.expected, verdict.actual));
}

std::string_view describe(KnownIssueStatus::State state) {
  constexpr std::array<std::string_view, 4> kStates = {"still fails", "stopped failing", "not met", "expired"};
  return kStates[static_cast<std::size_t>(state)];
}

std::string format_summary_line(const RunResult& result) {
  const std::int64_t checked = result.statistics.total().checked;
  std::string line =
      fmt::format("{} checked in {:.1f} s ({}/s)", format_count(checked, "case"), result.seconds,
                  format_with_commas(std::llround(static_cast<double>(checked) / std::max(result.seconds, 1e-3))));
  if (!result.kernel_hashes.empty()) line += ", " + format_count(std::ssize(result.kernel_hashes), "kernel");
  return line;
}

std::string describe_findings(const RunResult& result) {
  const std::int64_t new_count = std::ranges::count_if(result.findings, &Finding::is_new);
  const std::int64_t known_count = std::ssize(result.findings) - new_count;
  return (new_count == 0 ? "No new findings" : format_count(new_count, "new finding")) +
         (known_count == 0 ? "" : fmt::format(", {} known", known_count));
}

std::string describe_finding_status(const Finding& finding) {
  const CorpusEntry& entry = finding.entry;
  std::string text = finding.is_new() ? "NEW" : "known as " + escape_control_characters(finding.known_issue);
  text += ", " + format_count(finding.hits, "hit");
  if (finding.was_replayed) {
    text += ", from the corpus";
  } else if (finding.found_at > 0) {
    text += fmt::format(", first at {:.1f} s", finding.found_at);
  }
  if (entry.is_flaky()) text += fmt::format(", flaky: {} of {} reruns", entry.repeats, entry.runs);
  return entry.is_shrunk ? text : text + ", not fully shrunk";
}

std::string format_shell_command(const std::vector<std::string>& arguments) {
  std::vector<std::string> quoted(arguments.size());
  std::ranges::transform(arguments, quoted.begin(), quote_shell_word);
  return fmt::to_string(fmt::join(quoted, " "));
}

std::string format_rerun_command(const Finding& finding, const RunResult& result) {
  std::vector<std::string> arguments = {"gemmfuzz", "run", print(finding.entry.calls)};
  append_all(arguments, result.target_options);
  // The command must fail whichever known issues the run had.
  arguments.emplace_back("--no-known");
  return format_shell_command(arguments);
}

}  // namespace gemmfuzz
