#include "report/result_json.h"

#include <fmt/format.h>

#include "executor/json.h"
#include "model/case_line.h"
#include "report/formatting.h"
#include "support/errors.h"

namespace gemmfuzz {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup.
NLOHMANN_JSON_SERIALIZE_ENUM(ReplayStatus, {{ReplayStatus::inconclusive, "inconclusive"},
                                            {ReplayStatus::passes, "passes"},
                                            {ReplayStatus::fixed, "fixed"},
                                            {ReplayStatus::reproduced, "reproduced"},
                                            {ReplayStatus::fails, "fails"}})
NLOHMANN_JSON_SERIALIZE_ENUM(KnownIssueStatus::State, {{KnownIssueStatus::State::not_met, "not_met"},
                                                       {KnownIssueStatus::State::fails, "fails"},
                                                       {KnownIssueStatus::State::stopped_failing, "stopped_failing"},
                                                       {KnownIssueStatus::State::expired, "expired"}})

// The keys are written out, because reports store them and a member's name may change.
void to_json(Json& json, const CaseCounts& counts) {
  json = {{"checked", counts.checked},
          {"unsupported", counts.unsupported},
          {"skipped", counts.skipped},
          {"weak", counts.weak},
          {"muted", counts.suppressed}};
}
void from_json(const Json& json, CaseCounts& counts) {
  counts = {json.at("checked"), json.at("unsupported"), json.at("skipped"), json.at("weak"), json.at("muted")};
}

void to_json(Json& json, const CoverageSample& sample) {
  json = {{"seconds", sample.seconds}, {"kernels", sample.kernels}, {"cases", sample.cases}};
}
void from_json(const Json& json, CoverageSample& sample) {
  sample = {json.at("seconds"), json.at("kernels"), json.at("cases")};
}

void to_json(Json& json, const KnownIssueStatus& status) {
  json = {{"id", status.id}, {"title", status.title}, {"state", status.state}};
}
void from_json(const Json& json, KnownIssueStatus& status) {
  status = {json.at("id"), json.at("title"), json.at("state")};
}

void to_json(Json& json, const ReplayedEntry& entry) {
  json = {{"path", entry.path},
          {"calls", entry.calls},
          {"kind", entry.kind},
          {"standing", entry.standing},
          {"detail", entry.detail}};
}
void from_json(const Json& json, ReplayedEntry& entry) {
  entry = {json.at("path"), json.at("calls"), json.at("kind"), json.at("standing"), json.at("detail")};
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int kFormat = 1;

Json statistics_to_json(const RunStatistics& statistics) {
  Json json = {{"total", statistics.total()},
               {"by_routine", Json::object()},
               {"by_size_bits", statistics.by_size},
               {"by_closeness", statistics.error_ratio_histogram},
               {"multiply_adds", statistics.work}};
  for (std::size_t op = 0; op < kOpCount; ++op) {
    for (std::size_t type = 0; type < kNumberTypeCount; ++type) {
      const CaseCounts& counts = statistics.by_operation[op][type];
      if (!counts.is_empty()) json["by_routine"][to_string(static_cast<Op>(op))][kTypes[type].name] = counts;
    }
  }
  for (std::size_t profile = 0; profile < kProfileCount; ++profile)
    json["by_regime"][kProfileNames[profile]] = statistics.by_profile[profile];
  return json;
}

RunStatistics statistics_from_json(const Json& json) {
  RunStatistics statistics;
  for (const auto& [op, by_type] : json.at("by_routine").items()) {
    auto& row = statistics.by_operation[static_cast<std::size_t>(get_key<&Call::op>().parse(op))];
    for (const auto& [type, counts] : by_type.items())
      counts.get_to(row[static_cast<std::size_t>(get_key<&Call::type>().parse(type))]);
  }
  for (std::size_t profile = 0; profile < kProfileCount; ++profile)
    json.at("by_regime").at(kProfileNames[profile]).get_to(statistics.by_profile[profile]);
  json.at("by_size_bits").get_to(statistics.by_size);
  json.at("by_closeness").get_to(statistics.error_ratio_histogram);
  json.at("multiply_adds").get_to(statistics.work);
  return statistics;
}

Finding finding_from_json(const Json& json) {
  return {parse_entry(json.at("toml").get<std::string>(), "finding " + json.at("id").get<std::string>()),
          json.at("entry").get<std::string>(),
          json.at("known_issue"),
          json.at("hits"),
          json.at("found_at"),
          json.at("replayed"),
          json.at("drawn_at").is_null() ? std::nullopt : std::optional(json.at("drawn_at").get<double>())};
}

Json finding_to_json(const Finding& finding, const RunResult& result) {
  const CorpusEntry& entry = finding.entry;
  return {{"id", entry.id},
          {"kind", entry.verdict.kind},
          {"case", print(entry.calls)},
          {"entry", finding.path.string()},
          {"known", !finding.is_new()},
          {"known_issue", finding.known_issue},
          {"detail", describe(entry.verdict)},
          {"region", entry.region ? print(*entry.region) : ""},
          {"nearest_passing", print(entry.nearest_passing)},
          {"hits", finding.hits},
          {"found_at", finding.found_at},
          {"drawn_at", finding.drawn_at ? Json(*finding.drawn_at) : Json()},
          {"replayed", finding.was_replayed},
          {"shrunk", entry.is_shrunk},
          {"flaky", entry.is_flaky()},
          {"command", format_rerun_command(finding, result)},
          {"toml", print(entry)}};
}

}  // namespace

Json result_to_json(const RunResult& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) findings.push_back(finding_to_json(finding, result));
  return {{"format", kFormat},
          {"exit_status", get_exit_status(result)},
          {"cases", result.statistics.total().checked},
          {"seconds", result.seconds},
          {"investigating_seconds", result.analysis_seconds},
          {"kernels", result.kernel_hashes.size()},
          {"findings", findings},
          {"seed", result.plan.seed},
          {"plan", result.plan},
          {"case_fingerprint", result.case_fingerprint},
          {"environment", result.target_info},
          {"target_options", result.target_options},
          {"drawn", result.positions},
          {"tallies", statistics_to_json(result.statistics)},
          {"kernel_timeline", result.kernel_timeline},
          {"replayed", result.replayed},
          {"known_issues", result.known_issues},
          {"damaged", result.damaged},
          {"gaps", result.gaps},
          {"problems", result.problems},
          {"notes", result.notes}};
}

RunResult result_from_json(const Json& json) {
  if (json.at("format") > kFormat)
    throw InputError(fmt::format("this gemmfuzz reads up to format {}; upgrade it", kFormat));
  RunResult result;
  const auto read = [&](const char* name, auto& member) { json.at(name).get_to(member); };
  read("environment", result.target_info);
  read("plan", result.plan);
  read("case_fingerprint", result.case_fingerprint);
  read("target_options", result.target_options);
  read("seconds", result.seconds);
  read("investigating_seconds", result.analysis_seconds);
  read("drawn", result.positions);
  read("kernel_timeline", result.kernel_timeline);
  read("replayed", result.replayed);
  read("known_issues", result.known_issues);
  read("damaged", result.damaged);
  read("gaps", result.gaps);
  read("problems", result.problems);
  read("notes", result.notes);
  if (result.plan.shard < 0 || result.plan.shard >= result.plan.shards || result.plan.shards > kMaxShardCount)
    throw InputError("its shard is out of range");
  result.statistics = statistics_from_json(json.at("tallies"));
  for (const Json& finding : json.at("findings")) result.findings.push_back(finding_from_json(finding));
  return result;
}

std::string print(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace gemmfuzz
