#include "results/benchmark_case.h"

#include "model/case_line.h"

namespace gemmfuzz {

std::string to_string(const BenchmarkCase& benchmark_case) {
  return (benchmark_case.group.empty() ? "" : benchmark_case.group + "/") + print(benchmark_case.calls);
}

BenchmarkCase parse_benchmark_case(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  return {std::string(slash == std::string_view::npos ? "" : name.substr(0, slash)),
          parse_case(name.substr(slash + 1))};
}

std::string registered_name(const std::string& reported) { return reported.substr(0, reported.rfind("/manual_time")); }

}  // namespace gemmfuzz
