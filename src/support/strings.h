#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gemmfuzz {

/// Returns the non-empty substrings of `text` between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Splits `text` into tokens at whitespace, except around operators such as `=` and `<`, so `m = 4` is one token.
std::vector<std::string> assignments(std::string_view text);

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Compares `left` and `right`, ignoring case and underscores.
bool equals_normalized(std::string_view left, std::string_view right);

std::string to_upper(std::string text);

/// Returns "did you mean ...?" if there are over 16 `choices` and one is close to `word`; otherwise lists `choices`.
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

/// Returns `text` with control characters and invalid UTF-8 escaped.
std::string escape_control_characters(std::string_view text);

/// Returns `word` quoted so that a shell reads it back unchanged.
std::string quote_shell_word(const std::string& word);

/// Returns `text` quoted, escaped and truncated for use in a message.
std::string quote_text(std::string_view text);

}  // namespace gemmfuzz
