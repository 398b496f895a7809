#include "report/progress_line.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/formatting.h"

namespace gemmfuzz {
namespace {

constexpr std::string_view kEraseLineSequence = "\r\033[K";

std::size_t get_terminal_width() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (is_terminal_) (void)std::fwrite(kEraseLineSequence.data(), 1, kEraseLineSequence.size(), stderr);
}

void ProgressLine::show(const CampaignProgress& progress) {
  constexpr double kUpdateIntervalSeconds = 0.2;
  if (!is_terminal_ ||
      (progress.seconds < last_update_seconds_ + kUpdateIntervalSeconds && progress.activity == activity_))
    return;
  last_update_seconds_ = progress.seconds;
  activity_ = progress.activity;
  std::string line =
      fmt::format("{:.0f} s  {} ({}/s)", progress.seconds, format_count(progress.checked, "case"),
                  format_with_commas(std::llround(static_cast<double>(progress.checked) / progress.seconds)));
  if (progress.kernels > 0) line += "  " + format_count(progress.kernels, "kernel");
  line += fmt::format("  {} new, {} known  {}", progress.new_findings, progress.findings - progress.new_findings,
                      activity_);
  // The line is truncated because a wrapped line cannot be erased.
  (void)std::fputs(fmt::format("{}{}", kEraseLineSequence, line.substr(0, get_terminal_width() - 1)).c_str(), stderr);
}

}  // namespace gemmfuzz
