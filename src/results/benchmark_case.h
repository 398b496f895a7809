#pragma once

#include <string>
#include <string_view>

#include "model/call.h"

namespace gemmfuzz {

struct BenchmarkCase {
  std::string group;  ///< Its regime; empty for a user's own case.
  TestCase calls;
};

/// Returns the benchmark's name: its regime, if it has one, and its case line.
std::string to_string(const BenchmarkCase& benchmark_case);
/// Throws InputError.
BenchmarkCase parse_benchmark_case(std::string_view name);
/// Returns the registered name for the name that Google Benchmark `reported`.
std::string registered_name(const std::string& reported);

}  // namespace gemmfuzz
