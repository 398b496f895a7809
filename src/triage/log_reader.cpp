#include "triage/log_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "log_formats.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"
#include "triage/record.h"

namespace gemmfuzz {
namespace {

constexpr std::size_t kMaxLogLineBytes = kMiB;
constexpr std::size_t kMaxRecordBytes = 8 * kKiB;
constexpr std::size_t kLookBehindBytes = 512;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

struct CompiledFormats {
  std::vector<LogFormat> formats = log_formats();
  std::deque<RE2> starts;
  RE2 any_start{join_patterns(formats, &LogFormat::start), RE2::Latin1};

  CompiledFormats() {
    for (const LogFormat& format : formats) starts.emplace_back(format.start, RE2::Latin1);
  }
};

/// Concatenates lines without whitespace, and passes each record to the reader of its format.
class LogScanner {
 public:
  void add(std::string_view line, std::int64_t number) {
    std::string uncoloured;
    if (line.contains('\x1b')) {
      static const RE2 colour("\x1b\\[[0-9;?]*[A-Za-z]", RE2::Latin1);
      uncoloured = line;
      RE2::GlobalReplace(&uncoloured, colour, "");
      line = uncoloured;
    }
    lines_.push_back({stripped_text_.size(), original_text_.size(), number});
    original_text_.append(line);
    append_without_whitespace(remove_prefixes(line));
    if (original_text_.size() + lines_.size() * sizeof(Line) > 4 * kMaxLogLineBytes) scan(false);
  }

  ParsedLog finish() {
    scan(true);
    return builder_.take();
  }

 private:
  struct Line {
    std::size_t stripped_offset, original_offset;
    std::int64_t number;
  };

  /// Removes the line prefixes of launchers and loggers, which would otherwise appear inside a wrapped record.
  static std::string_view remove_prefixes(std::string_view line) {
    static const RE2 prefixes(R"((?:\s*(?:\[(?:rank|default) ?\d+\]:?|\[\d+,\d+\]<\w+>:|\([\w ]+ pid=\d+[^)]*\)|\d+: |)"
                              R"(\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,\d]*Z?\]?:?|\[?\d\d:\d\d:\d\d[.,\d]*\]?))+)",
                              RE2::Latin1);
    re2::StringPiece rest = to_string_piece(line);
    if (!line.empty() && (is_digit(line[0]) || line[0] == '[' || line[0] == '(')) RE2::Consume(&rest, prefixes);
    return {rest.data(), rest.size()};
  }

  void append_without_whitespace(std::string_view line) {
    // A number may be wrapped in the middle; one that merely starts the next line must not be joined to it.
    static const RE2 rest_of_number(
        R"(\d+(?:\s*$|[,\])_x]| (?:[mnk] |mat\d_ld|result_ld|\w+Type |transpose_|\w+=|\[Op:)))", RE2::Latin1);
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos) return;
    if (re2::StringPiece rest = to_string_piece(line.substr(first));
        is_digit(line[first]) && !stripped_text_.empty() && is_digit(stripped_text_.back()) &&
        !stripped_text_.ends_with("_mat1") && !stripped_text_.ends_with("_mat2") &&
        !RE2::Consume(&rest, rest_of_number)) {
      stripped_text_ += ';';
    }
    std::size_t size = stripped_text_.size();
    stripped_text_.resize(size + line.size());
    char* const out = stripped_text_.data();
    for (const char character : line) {
      out[size] = character;
      // All non-ASCII bytes are dropped, including the no-break spaces in text pasted from the web.
      size += static_cast<signed char>(character) > ' ' ? 1U : 0U;
    }
    stripped_text_.resize(size);
  }

  [[nodiscard]] std::size_t find_line_index(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(lines_, offset, {}, &Line::stripped_offset) -
                                    lines_.begin()) -
           1;
  }

  [[nodiscard]] std::string make_excerpt(std::size_t index) const {
    constexpr std::size_t kMaxExcerptLength = 300;
    const std::size_t end = index + 1 < lines_.size() ? lines_[index + 1].original_offset : original_text_.size();
    const std::string_view text =
        std::string_view(original_text_).substr(lines_[index].original_offset, end - lines_[index].original_offset);
    return std::string(text.substr(0, kMaxExcerptLength)) + (text.size() > kMaxExcerptLength ? "..." : "");
  }

  void read_record(std::size_t start, std::size_t length) {
    const CompiledFormats& compiled = get_compiled_formats();
    const std::string_view window = std::string_view(stripped_text_).substr(start, kMaxRecordBytes);
    for (std::size_t index = 0; index < compiled.formats.size(); ++index) {
      const RE2& start_pattern = compiled.starts[index];
      if (!start_pattern.Match(to_string_piece(window), 0, length, RE2::ANCHOR_BOTH, nullptr, 0)) continue;
      re2::StringPiece next;
      const bool has_next =
          start_pattern.Match(to_string_piece(window), length, window.size(), RE2::UNANCHORED, &next, 1);
      const std::size_t line = find_line_index(start);
      builder_.set_source_line(lines_[line].number, [this, line] { return make_excerpt(line); });
      const std::size_t look_behind = std::min(start, kLookBehindBytes);
      return compiled.formats[index].read(
          {std::string_view(stripped_text_).substr(start - look_behind, look_behind),
           has_next ? window.substr(0, static_cast<std::size_t>(next.data() - window.data())) : window},
          builder_);
    }
  }

  static const CompiledFormats& get_compiled_formats() {
    static const CompiledFormats compiled;
    return compiled;
  }

  /// Reads every record that is known to be complete, and discards the text before the next record.
  void scan(bool is_last) {
    constexpr std::size_t kMaxLinesPerRecord = 4096;
    std::size_t end = stripped_text_.size();
    if (!is_last)
      end = std::max(end - std::min(end, kMaxRecordBytes),
                     lines_[lines_.size() - std::min(lines_.size(), kMaxLinesPerRecord)].stripped_offset);
    for (re2::StringPiece found;
         scan_offset_ < end && get_compiled_formats().any_start.Match(
                                   stripped_text_, scan_offset_, stripped_text_.size(), RE2::UNANCHORED, &found, 1);) {
      const auto start = static_cast<std::size_t>(found.data() - stripped_text_.data());
      if (start >= end) break;
      read_record(start, std::min(found.size(), kMaxRecordBytes));
      scan_offset_ = start + found.size();
    }
    scan_offset_ = std::max(scan_offset_, end);
    if (is_last) return;
    // White space alone can fill the buffer too, so no more than half of it is kept.
    const auto is_too_old = [&](const Line& line) {
      return original_text_.size() - line.original_offset > 2 * kMaxLogLineBytes;
    };
    const auto recent = static_cast<std::size_t>(std::ranges::partition_point(lines_, is_too_old) - lines_.begin());
    discard_lines_before(std::max({find_line_index(scan_offset_ - std::min(scan_offset_, kLookBehindBytes)), recent,
                                   lines_.size() - std::min(lines_.size(), 2 * kMaxLinesPerRecord)}));
  }

  void discard_lines_before(std::size_t index) {
    const Line kept = lines_[index];
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(index));
    for (Line& line : lines_)
      line = {line.stripped_offset - kept.stripped_offset, line.original_offset - kept.original_offset, line.number};
    stripped_text_.erase(0, kept.stripped_offset);
    original_text_.erase(0, kept.original_offset);
    scan_offset_ -= std::min(scan_offset_, kept.stripped_offset);
  }

  std::string stripped_text_, original_text_;
  std::vector<Line> lines_;
  std::size_t scan_offset_ = 0;
  ParsedLogBuilder builder_;
};

/// A crash or a full disk leaves runs of NUL bytes in a readable log, so each run counts as one control character.
bool is_binary(std::string_view start) {
  std::size_t control_count = 0;
  std::size_t length = 0;
  for (std::size_t index = 0; index < start.size(); ++index) {
    if (start[index] == '\0' && index > 0 && start[index - 1] == '\0') continue;
    ++length;
    const bool is_control = static_cast<unsigned char>(start[index]) < ' ';
    control_count += is_control && !std::string_view("\a\b\t\n\f\r\x1b").contains(start[index]) ? 1U : 0U;
  }
  return length > 1 && 20 * control_count > length;
}

}  // namespace

ParsedLog read_log(std::istream& log) {
  constexpr std::size_t kBlockBytes = 256 * kKiB;
  LogScanner scanner;
  std::int64_t number = 1;
  std::string pending;
  bool is_first_block = true;
  while (log) {
    const std::size_t kept = pending.size();
    pending.resize(kept + kBlockBytes);
    pending.resize(kept + static_cast<std::size_t>(log.read(pending.data() + kept, kBlockBytes).gcount()));
    if (std::exchange(is_first_block, false) && is_binary(pending))
      throw InputError("the log is binary, compressed or UTF-16; save it as UTF-8 text");
    // A progress bar ends its lines with a carriage return alone.
    const auto ends_line = [](char character) { return character == '\n' || character == '\r'; };
    auto start = pending.begin();
    for (auto end = start; (end = std::find_if(start, pending.end(), ends_line)) != pending.end(); start = end + 1) {
      if (end != start) scanner.add({start, end}, number);
      number += *end == '\n' ? 1 : 0;
    }
    pending.erase(pending.begin(), start);
    // The scanner joins wrapped lines, so a long line can be passed to it in parts, split at a space if there is one.
    if (pending.size() > kMaxLogLineBytes - 2 * kBlockBytes) {
      const std::size_t length = std::min(pending.rfind(' '), pending.size() - 1) + 1;
      scanner.add(std::string_view(pending).substr(0, length), number);
      pending.erase(0, length);
    }
  }
  if (log.bad()) throw InputError("the log cannot be read");
  scanner.add(pending, number);
  return scanner.finish();
}

}  // namespace gemmfuzz
