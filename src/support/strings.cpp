#include "support/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gemmfuzz {
namespace {

std::string normalize_name(std::string_view word) {
  std::string result;
  for (const char character : word) {
    if (character != '_') result += static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return result;
}

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0UZ);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (character == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string to_upper(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char character) { return static_cast<char>(std::toupper(character)); });
  return text;
}

std::vector<std::string> assignments(std::string_view text) {
  constexpr std::string_view kJoiners = "=<>!%,";
  // A line copied from a web page often has no-break spaces.
  std::string spaced(text);
  for (std::size_t at = 0; (at = spaced.find("\u00A0", at)) != std::string::npos;) spaced[at] = spaced[at + 1] = ' ';
  std::vector<std::string> tokens;
  for (const std::string_view word : split(spaced, " \t\r\n")) {
    const bool continues =
        !tokens.empty() && (kJoiners.contains(word.front()) || (kJoiners.contains(tokens.back().back()) &&
                                                                word.find_first_of("=<>") == std::string_view::npos));
    if (continues) {
      tokens.back() += word;
    } else {
      tokens.emplace_back(word);
    }
  }
  return tokens;
}

bool equals_normalized(std::string_view left, std::string_view right) {
  return left == right || normalize_name(left) == normalize_name(right);
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  const std::string typed = normalize_name(word.substr(0, 64));
  const auto distance = [&](std::string_view choice) { return compute_edit_distance(typed, normalize_name(choice)); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (choices.size() > 16 && distance(*nearest) <= 1 + typed.size() / 4) {
    return fmt::format("did you mean {}?", *nearest);
  }
  return fmt::format("use one of: {}", fmt::join(choices, " "));
}

std::string escape_control_characters(std::string_view text) {
  std::string safe;
  // Quotes and backslashes need no escaping, so only the substrings between them are formatted with `{:?}`.
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\"\\", start), text.size());
    const std::string escaped = fmt::format("{:?}", text.substr(start, end - start));
    safe.append(escaped, 1, escaped.size() - 2).append(text.substr(end, 1));
    start = end + 1;
  }
  return safe;
}

std::string quote_shell_word(const std::string& word) {
  const auto is_literal = [](unsigned char character) {
    return std::isalnum(character) != 0 || std::string_view("_-./=,:+").contains(static_cast<char>(character));
  };
  if (!word.empty() && std::ranges::all_of(word, is_literal)) return word;
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return quoted + "'";
}

std::string quote_text(std::string_view text) {
  constexpr std::size_t kMaxLength = 120;
  return fmt::format("{:?}{}", text.substr(0, kMaxLength), text.size() > kMaxLength ? "..." : "");
}

}  // namespace gemmfuzz
