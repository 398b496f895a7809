#pragma once

// Reads and writes a report directory. docs/formats.md lists its files.

#include "report/report.h"
#include "results/run_result.h"

namespace gemmfuzz {

/// Creates `directory` and removes the files of an earlier report, so that they are not read as the result of a
/// killed run. Throws InputError.
void start_report(const fs::path& directory);
fs::path outcome_path(const fs::path& directory);

/// Throws EnvironmentError.
void write_report(const fs::path& directory, const Report& report);
void write_report(const fs::path& directory, const RunResult& result);

/// Both functions throw InputError.
Json read_json(const fs::path& file);
RunResult read_report(const fs::path& directory);

}  // namespace gemmfuzz
