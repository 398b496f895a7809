#pragma once

#include <span>

#include "results/run_result.h"
#include "support/files.h"

namespace gemmfuzz {

/// Replaces the report of an earlier run when a command exits on an error, so that it is not read as current.
///
/// It reads `--report` from the raw arguments, because the error may be in parsing them.
class StaleReportGuard {
 public:
  explicit StaleReportGuard(std::span<char* const> arguments);

  /// Writes a report of the error, unless the command has written a report or reads that directory as an input.
  void write_error_report(ExitStatus status, std::string_view message) const;

 private:
  fs::path directory_;
  fs::file_time_type initial_write_time_;
};

}  // namespace gemmfuzz
