#include "cli/case_results.h"

#include <fmt/format.h>

#include "findings/kernel_name.h"
#include "model/case_line.h"
#include "report/formatting.h"
#include "report/report_directory.h"
#include "report/result_json.h"
#include "support/log.h"
#include "support/strings.h"

namespace gemmfuzz {

namespace {

ReportItem::Status get_item_status(VerdictKind kind, bool is_known) {
  if (kind == VerdictKind::pass) return ReportItem::Status::good;
  if (kind == VerdictKind::skipped) return ReportItem::Status::broken;
  return is_failure(kind) && !is_known ? ReportItem::Status::bad : ReportItem::Status::tolerated;
}

}  // namespace

void CaseResults::add(const TestCase& calls, const Verdict& verdict, const std::string& entry_file,
                      std::string_view replay_status) {
  const KnownIssue* const issue =
      is_failure(verdict.kind) ? find_known_issue(known_issues_, target_info_, calls, verdict) : nullptr;
  has_new_failure_ |= is_failure(verdict.kind) && issue == nullptr;
  // An entry whose routine is missing is unchecked, though the library had that routine when the entry was stored.
  const bool lacks_routine =
      verdict.kind == VerdictKind::unsupported && verdict.status == Status::success && !verdict.is_inexpressible;
  has_skipped_ |= verdict.kind == VerdictKind::skipped || (lacks_routine && !entry_file.empty());
  // An error status that the contract allows counts as a result. A call that never reached the library does not.
  has_result_ |= is_checked(verdict.kind) || verdict.status != Status::success;
  const std::vector<std::string> kernels = demangle(verdict.kernels);

  Json result = {{"case", print(calls)},
                 {"kind", verdict.kind},
                 {"known", issue != nullptr},
                 {"detail", describe(verdict)},
                 {"status", to_string(verdict.status)},
                 {"weak", verdict.is_vacuous},
                 {"closeness", verdict.max_error_ratio},
                 {"kernels", kernels},
                 {"algorithm", verdict.algorithm},
                 {"seconds", verdict.seconds}};
  if (is_fatal(verdict.kind))
    result["cause"] = {{"name", verdict.cause.name},
                       {"access", to_string(verdict.cause.access)},
                       {"operand", verdict.operand},
                       {"code_address", verdict.cause.code_address}};
  if (!entry_file.empty()) result.update({{"entry", entry_file}, {"standing", replay_status}});
  results_.push_back(std::move(result));
  ReportItem item{
      "Cases", print(calls),   get_item_status(verdict.kind, issue != nullptr), std::string(to_string(verdict.kind)),
      {},      verdict.picture};
  if (verdict.kind != VerdictKind::pass) item.details = {{"detail", describe(verdict)}};
  items_.push_back(std::move(item));
  if (options_->json_output) return;

  fmt::print("{:<11} {}  ({:.1f} ms)\n", to_string(verdict.kind), print(calls), 1e3 * verdict.seconds);
  const auto print_line = [](const std::string& text) {
    if (!text.empty()) fmt::print("{:11} {}\n", "", escape_control_characters(text));
  };
  if (!entry_file.empty()) print_line(fmt::format("{}: {}", replay_status, entry_file));
  print_line((calls.size() > 1 && is_failure(verdict.kind) ? fmt::format("call {}: ", verdict.call + 1) : "") +
             describe(verdict));
  if (verdict.kind == VerdictKind::pass && verdict.is_vacuous)
    print_line("weak: no wrong product could have failed this check");
  if (issue != nullptr) print_line(fmt::format("known issue {}: {}", issue->id, issue->title));
  if (!is_failure(verdict.kind)) return;
  print_line(verdict.algorithm);
  for (const std::string& kernel : kernels) print_line("kernel " + kernel);
}

void CaseResults::add_invalid_entry(const std::string& error_message) {
  log_message(error_message);
  invalid_entries_.push_back(error_message);
  items_.push_back({"Cases", "damaged entry", ReportItem::Status::broken, error_message});
}

ExitStatus CaseResults::compute_exit_status() const {
  if (has_new_failure_) return ExitStatus::new_findings;
  if (!invalid_entries_.empty()) return ExitStatus::input_error;
  return has_result_ && !has_skipped_ ? ExitStatus::success : ExitStatus::environment_error;
}

ExitStatus CaseResults::finish() {
  const Json data = {{"results", results_}, {"damaged", invalid_entries_}, {"environment", target_info_}};
  const std::string outcome = fmt::format(
      "{} of {}", format_count(std::ranges::count(items_, ReportItem::Status::bad, &ReportItem::status), "new failure"),
      format_count(std::ssize(results_), "case"));
  if (!options_->report.empty())
    write_report(options_->report, Report{describe(target_info_), outcome, compute_exit_status(), {}, items_, data});
  if (options_->json_output) fmt::print("{}", print(data));
  if (compute_exit_status() == ExitStatus::environment_error) {
    log_message(has_skipped_ ? "a case was skipped or its routine is missing, so it got no check"
                             : "this target can run none of the cases");
  }
  return compute_exit_status();
}

}  // namespace gemmfuzz
