#include <fmt/format.h>

#include <cctype>

#include "report/report.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

/// Escapes `text` so that it is not rendered as Markdown or HTML.
std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char character : escape_control_characters(text)) {
    if (character == '<' || character == '&') {
      escaped += character == '<' ? "&lt;" : "&amp;";
      continue;
    }
    if (std::string_view("\\`*_[]|~#@$!").contains(character)) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

std::string render_markdown(const ReportItem& item) {
  if (item.details.empty() || item.status == ReportItem::Status::tolerated)
    return fmt::format("- {}: {}\n", escape_markdown(item.name), escape_markdown(item.summary));
  // An indented block needs no escapes, and nothing in it can end it.
  std::string text = fmt::format("### {}\n\n{}\n\n", escape_markdown(item.name), escape_markdown(item.summary));
  for (const auto& [label, value] : item.details)
    text += fmt::format("    {:<11} {}\n", label, escape_control_characters(value));
  return text + '\n';
}

}  // namespace

std::string render_markdown(const Report& report) {
  // GitHub drops a step's summary that is over 1 MiB.
  constexpr std::size_t kMaxItemsPerSection = 100;
  std::string text =
      fmt::format("# gemmfuzz: {}\n\n**{}**\n", escape_markdown(report.title), escape_markdown(report.outcome));
  for (const std::string& line : report.summary_lines) text += fmt::format("\n{}\n", escape_markdown(line));
  std::string_view section;
  std::size_t item_count = 0;
  for (const ReportItem& item : report.items) {
    if (item.status == ReportItem::Status::good && item.summary == "passes") continue;
    if (item.section != section) {
      section = item.section;
      item_count = 0;
      text += fmt::format("\n## {}\n\n", section);
    }
    if (++item_count <= kMaxItemsPerSection) text += render_markdown(item);
    if (item_count == kMaxItemsPerSection + 1) text += "\nThe rest are in index.html.\n";
  }
  return text;
}

}  // namespace gemmfuzz
