#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/call.h"
#include "model/status.h"

namespace gemmfuzz {

struct LogExcerpt {
  std::int64_t line = 0;
  std::string text;
};

/// One interpretation of a call that a log describes.
struct CandidateCall {
  Call call;
  std::vector<std::string> assumed;  ///< The keys that the log does not give.
  LogExcerpt source;
};

/// An explicit error message in a log.
struct LogDiagnostic {
  enum class Category : std::uint8_t { environment, caller, unsupported, failure };

  Category category;
  std::string description, advice;
  LogExcerpt source;
};

/// The contents of a log, up to and including its first error.
struct ParsedLog {
  std::vector<LogDiagnostic> diagnostics;
  std::optional<Status> status;
  std::string routine;
  std::vector<CandidateCall> failed;  ///< The candidates for the call that the error names.
  std::vector<CandidateCall> logged;  ///< The distinct calls that were logged without an error.
  std::optional<CandidateCall> last_logged;
  bool has_more_calls = false;  ///< True if `logged` reached its size limit and omits calls.
  std::string library_version;

  [[nodiscard]] const LogDiagnostic* find_diagnostic(LogDiagnostic::Category category) const;
  /// Returns the calls to diagnose: `failed` if it is not empty, else the last logged call if the log has a
  /// diagnostic, else all logged calls.
  [[nodiscard]] std::vector<CandidateCall> select_calls() const;
};

}  // namespace gemmfuzz
