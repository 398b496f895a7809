#pragma once

#include "report/report.h"

namespace gemmfuzz {

std::string format_item(const ReportItem& item);
std::string format_report(const Report& report);

/// Formats the case counts by operation and type and by profile, followed by the run's summary line.
std::string format_statistics_table(const RunResult& result);
/// Formats each finding with its rerun command, followed by the replay results, notes and errors.
std::string format_findings(const RunResult& result);

}  // namespace gemmfuzz
