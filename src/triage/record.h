#pragma once

#include <re2/re2.h>

#include <functional>
#include <string_view>
#include <unordered_map>

#include "triage/parsed_log.h"

namespace gemmfuzz {

/// A call as a log describes it. A key that the log gives has one value; an assumed key has each value to try.
class PartialCall {
 public:
  explicit PartialCall(std::string op) : lines_{std::move(op)} {}

  void set_key(std::string_view key, std::string_view value);
  void assume_key(std::string_view key, const std::vector<std::string>& values = {});
  /// An empty value leaves the key assumed.
  void set_or_assume_key(std::string_view key, std::string_view value,
                         const std::vector<std::string>& fallback_values = {});

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }
  [[nodiscard]] const std::vector<std::string>& assumed() const { return assumed_; }

 private:
  std::vector<std::string> lines_, assumed_;
};

/// Builds a ParsedLog from the output of the format readers. Only the first error counts: later ones follow from it.
class ParsedLogBuilder {
 public:
  /// Sets the line number of the current record. `text` returns its excerpt, and is called only when needed.
  void set_source_line(std::int64_t line, std::function<std::string()> text);

  void add_diagnostic(LogDiagnostic::Category category, std::string description, std::string advice = {});
  void record_status(Status status);
  void record_routine(std::string_view name);
  void record_version(std::string_view version);
  /// Both functions throw InputError if a number is out of range.
  void record_failed_call(const PartialCall& partial_call);
  void record_logged_call(const PartialCall& partial_call);

  ParsedLog take() { return std::move(parsed_log_); }

 private:
  /// Returns whether the current record can still belong to the traceback of the first error.
  [[nodiscard]] bool is_near_first_error() const;
  [[nodiscard]] std::vector<CandidateCall> make_candidates(const PartialCall& partial_call) const;

  ParsedLog parsed_log_;
  std::unordered_map<std::string, std::size_t> logged_;
  std::int64_t line_ = 0, error_line_ = 0;
  std::function<std::string()> text_;
};

inline re2::StringPiece to_string_piece(std::string_view text) { return {text.data(), text.size()}; }

/// Part of a log with all whitespace removed, so that it does not depend on line wrapping.
struct LogRecord {
  std::string_view before, text;

  /// Returns the first capture group of the first match of `pattern`, or an empty string.
  [[nodiscard]] std::string find(const RE2& pattern) const;
  /// Returns the integer or uppercase token that follows `label`, or an empty string.
  [[nodiscard]] std::string get_token_after(std::string_view label) const;
  [[nodiscard]] bool contains(std::string_view part) const { return text.contains(part); }
  [[nodiscard]] re2::StringPiece piece() const { return to_string_piece(text); }
};

/// Returns the regex alternation of the `pattern` member of all `rows`.
template <typename Rows, typename Member>
std::string join_patterns(const Rows& rows, Member pattern) {
  std::string any;
  for (const auto& row : rows) any.append(any.empty() ? "" : "|").append(row.*pattern);
  return any;
}

/// Each formats/NAME.cpp defines `LogFormat NAME_format()`, and the build lists them in log_formats.h.
struct LogFormat {
  std::string start;  ///< Regex for the start of a record, which extends to the next record of this format.
  void (*read)(const LogRecord&, ParsedLogBuilder&);
};

/// Both functions map a CUDA enumerator's value or name to its case-line name, or to an empty string if it is unknown.
std::string parse_cuda_type(std::string_view cuda_code_or_name);
std::string parse_cuda_compute_type(std::string_view cuda_code_or_name);

}  // namespace gemmfuzz
