#include "report/benchmark_report.h"

#include <fmt/format.h>

#include "model/case_line.h"
#include "model/layout.h"
#include "report/formatting.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

std::string describe_time(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.1f} us", 1e6 * seconds) : fmt::format("{:.2f} ms", 1e3 * seconds);
}

/// Returns the data point that the HTML page plots for one benchmark.
Json make_plot_point(const std::string& name, const Json& run) {
  const Call call = parse_benchmark_case(name).calls.back();
  const ProblemSize size = get_problem_size(call);
  const bool is_tf32 = call.compute == ComputeType::fast_tf32 || call.math == MathMode::tf32;
  return {{"name", name},
          {"type", is_tf32 ? "tf32" : info(call.type).name},
          {"outputs", size.rows * size.columns * size.batch},
          {"depth", size.depth},
          {"tflops", run.at("TFLOP/s")},
          {"gbs", run.at("GB/s")},
          {"peak", run.at("peak_TFLOP/s")},
          {"roofline", run.at("roofline")}};
}

}  // namespace

std::string describe_context(const Json& results) {
  const Json context = results.value("context", Json::object());
  const auto text = [&](const char* name) { return context.value(name, ""); };
  return describe(TargetInfo{.target = text("target"),
                             .library = text("library_file"),
                             .version = text("version"),
                             .toolkit = text("toolkit"),
                             .device = text("device")});
}

Report make_benchmark_report(const Json& results) {
  Report report{describe_context(results), {}, ExitStatus::success, {}, {}, results};
  Json& points = report.data["points"] = Json::array();
  std::vector<ReportItem> timed;
  for (const Json& run : results.at("benchmarks")) {
    if (run.at("run_type") != "iteration") continue;
    const std::string name = registered_name(run.at("name"));
    if (run.contains("error_message")) {
      report.items.push_back({"Not timed", name, ReportItem::Status::tolerated, run.at("error_message")});
      continue;
    }
    const auto number = [&](const char* counter) { return run.at(counter).get<double>(); };
    points.push_back(make_plot_point(name, run));
    timed.push_back({"Timed", name, ReportItem::Status::good,
                     fmt::format("{:.4g} {}, {:.3g} TFLOP/s, {:.0f} GB/s, {:.0f}% of the roofline", number("real_time"),
                                 run.at("time_unit").get<std::string>(), number("TFLOP/s"), number("GB/s"),
                                 100 * number("roofline"))});
  }
  report.outcome = fmt::format("{} timed, {} not", format_count(std::ssize(timed), "benchmark"), report.items.size());
  if (timed.empty()) report.status = ExitStatus::environment_error;
  append_all(report.items, timed);
  return report;
}

Report make_cliff_report(const std::vector<PerformanceCliff>& cliffs, std::int64_t shape_count,
                         const TargetInfo& target_info) {
  Report report{
      describe(target_info),
      fmt::format("{} among {}", format_count(std::ssize(cliffs), "cliff"), format_count(shape_count, "shape")),
      shape_count > 0 ? ExitStatus::success : ExitStatus::environment_error};
  report.data = {{"shapes", shape_count}, {"environment", target_info}, {"cliffs", Json::array()}};
  for (const PerformanceCliff& cliff : cliffs) {
    const double ratio = cliff.slow_seconds / cliff.fast_seconds;
    const char* const section =
        cliff.fast.heuristic == cliff.slow.heuristic ? "Slower than a larger shape" : "Slower than a later candidate";
    report.items.push_back(
        {section,
         print(cliff.slow),
         ReportItem::Status::tolerated,
         fmt::format("{:.2f} times slower", ratio),
         {{"takes", describe_time(cliff.slow_seconds)},
          {"against", fmt::format("{} for {}", describe_time(cliff.fast_seconds), print(cliff.fast))},
          {"cure", cliff.mitigation}}});
    report.data["cliffs"].push_back({{"case", print(cliff.slow)},
                                     {"seconds", cliff.slow_seconds},
                                     {"faster_case", print(cliff.fast)},
                                     {"faster_seconds", cliff.fast_seconds},
                                     {"ratio", ratio},
                                     {"cure", cliff.mitigation}});
  }
  std::ranges::stable_sort(report.items, {}, &ReportItem::section);
  return report;
}

void add_speed_changes(Report& report, const std::vector<TimingComparison>& changes) {
  Json all = Json::array();
  Json slower = Json::array();
  std::vector<ReportItem> items;
  for (const TimingComparison& change : changes) {
    all.push_back({{"case", change.name},
                   {"old_seconds", change.old_seconds},
                   {"new_seconds", change.new_seconds},
                   {"p", change.chance},
                   {"slower", change.is_slowdown}});
    if (!change.is_slowdown && change.new_seconds > 0) continue;
    slower.push_back(all.back());
    items.push_back({"Slowdowns", change.name, ReportItem::Status::bad,
                     change.is_slowdown ? fmt::format("{:.0f}% slower: {} against {}, p = {:.1g}",
                                                      100 * (change.new_seconds / change.old_seconds - 1),
                                                      describe_time(change.new_seconds),
                                                      describe_time(change.old_seconds), change.chance)
                                        : "no longer gets a time: " + change.error_message});
  }
  if (changes.empty())
    items.push_back({"Slowdowns", "not checked", ReportItem::Status::broken, "no benchmark has a time on both sides"});
  report.items.insert(report.items.begin(), items.begin(), items.end());
  report.outcome +=
      fmt::format("{}{} among {}", report.outcome.empty() ? "" : "; ", format_count(std::ssize(slower), "slowdown"),
                  format_count(std::ssize(changes), "benchmark"));
  if (report.status == ExitStatus::success && !items.empty())
    report.status = changes.empty() ? ExitStatus::environment_error : ExitStatus::new_findings;
  report.data.update({{"speed", all}, {"slowdowns", slower}, {"exit_status", report.status}});
}

}  // namespace gemmfuzz
