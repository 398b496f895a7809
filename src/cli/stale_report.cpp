#include "cli/stale_report.h"

#include <algorithm>

#include "report/report_directory.h"
#include "support/log.h"

namespace gemmfuzz {
namespace {

fs::file_time_type get_summary_write_time(const fs::path& directory) {
  std::error_code ignored_error;
  return fs::last_write_time(directory / "summary.json", ignored_error);
}

}  // namespace

StaleReportGuard::StaleReportGuard(std::span<char* const> arguments) {
  constexpr std::string_view kJoinedPrefix = "--report=";
  std::vector<std::string_view> operands;
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    const std::string_view previous = arguments[index - 1];
    const std::string_view argument = arguments[index];
    if (previous == "--report") {
      directory_ = argument;
    } else if (argument.starts_with(kJoinedPrefix)) {
      directory_ = argument.substr(kJoinedPrefix.size());
    } else if (index > 1 && previous != "--baseline" && previous != "--corpus") {
      operands.push_back(argument);
    }
  }
  const auto is_report_directory = [&](std::string_view operand) {
    std::error_code ignored_error;
    return fs::equivalent(operand, directory_, ignored_error);
  };
  if (std::ranges::any_of(operands, is_report_directory)) directory_.clear();
  initial_write_time_ = get_summary_write_time(directory_);
}

void StaleReportGuard::write_error_report(ExitStatus status, std::string_view message) const {
  std::error_code ignored_error;
  if (!fs::is_directory(directory_, ignored_error)) return;
  if (fs::exists(directory_ / "summary.json", ignored_error) &&
      get_summary_write_time(directory_) != initial_write_time_)
    return;
  try {
    start_report(directory_);
    write_report(directory_, Report{"error",
                                    "Run incomplete",
                                    status,
                                    {},
                                    {{"Problems", "error", ReportItem::Status::broken, std::string(message)}},
                                    {{"error", std::string(message)}, {"exit_status", status}}});
  } catch (const std::exception& error) {
    log_message(error.what());
  }
}

}  // namespace gemmfuzz
