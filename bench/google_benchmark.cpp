#include "bench/google_benchmark.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <sstream>

#include "support/errors.h"
#include "support/files.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

/// Forwards each result to the reporter that the flags select, and stores it as JSON.
class TeeReporter final : public benchmark::JSONReporter {
 public:
  explicit TeeReporter(bool is_quiet)
      : display_reporter_(is_quiet ? nullptr : benchmark::CreateDefaultDisplayReporter()) {
    SetOutputStream(&text_);
  }

  bool ReportContext(const Context& context) override {
    return JSONReporter::ReportContext(context) &&
           (display_reporter_ == nullptr || display_reporter_->ReportContext(context));
  }
  void ReportRuns(const std::vector<Run>& runs) override {
    JSONReporter::ReportRuns(runs);
    if (display_reporter_ != nullptr) display_reporter_->ReportRuns(runs);
  }
  void Finalize() override {
    JSONReporter::Finalize();
    if (display_reporter_ != nullptr) display_reporter_->Finalize();
  }
  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  BenchmarkReporter* display_reporter_;
  std::ostringstream text_;
};

}  // namespace

bool apply_benchmark_flags(std::vector<std::string> flags) {
  // Later flags take precedence. The default of 0.5 s per benchmark would make the suite take many minutes.
  flags.insert(flags.begin(), {"gemmfuzz", "--benchmark_min_time=0.02", "--benchmark_counters_tabular=true"});
  static std::vector<std::string> stored_flags;  // Google Benchmark keeps a pointer to the program name.
  stored_flags = std::move(flags);
  std::vector<char*> arguments(stored_flags.size());
  std::ranges::transform(stored_flags, arguments.begin(), [](std::string& flag) { return flag.data(); });
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), [] {
    throw InputError("a --benchmark_ flag has a value that Google Benchmark does not take");
  });
  if (count > 1) throw InputError(fmt::format("Google Benchmark does not take {}", quote_text(arguments[1])));
  return std::ranges::any_of(stored_flags,
                             [](const std::string& flag) { return flag.starts_with("--benchmark_list_tests"); });
}

Json run_benchmarks(const TargetInfo& target_info, double bandwidth, bool is_quiet) {
  for (const auto& [name, value] : {std::pair{"target", target_info.target},
                                    {"library_file", fs::path(target_info.library).filename()},
                                    {"version", target_info.version},
                                    {"toolkit", target_info.toolkit},
                                    {"device", target_info.device},
                                    {"driver", target_info.driver},
                                    {"GB/s", fmt::format("{:.1f}", 1e-9 * bandwidth)}}) {
    benchmark::AddCustomContext(name, value);
  }
  TeeReporter recorder(is_quiet);
  if (benchmark::RunSpecifiedBenchmarks(&recorder) == 0)
    throw InputError("--benchmark_filter matches no benchmark; --benchmark_list_tests names them");
  return Json::parse(recorder.text());
}

}  // namespace gemmfuzz
