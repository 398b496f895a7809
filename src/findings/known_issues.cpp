#include "findings/known_issues.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <compare>
#include <ctime>
#include <set>

#include "support/integer_math.h"
#include "support/strings.h"
#include "support/toml_reader.h"
#include "support/version.h"
#include "target/target_config.h"

namespace gemmfuzz {
namespace {

constexpr std::int64_t kKnownIssuesFormat = 1;

std::vector<int> parse_version(std::string_view text) {
  std::vector<int> numbers = parse_leading_version(text);
  if (numbers.empty() || numbers.size() != split(text, ". ").size())
    throw InputError("write a version like \"13.1.0\"");
  return numbers;
}

std::string parse_date(const std::string& text) {
  std::tm date{};
  const char* const end = strptime(text.c_str(), "%Y-%m-%d", &date);
  if (end == nullptr || *end != '\0' || text.size() != 10) throw InputError("write a date like 2027-06-30");
  const std::chrono::year_month_day day{std::chrono::year(date.tm_year + 1900),
                                        std::chrono::month(static_cast<unsigned>(date.tm_mon + 1)),
                                        std::chrono::day(static_cast<unsigned>(date.tm_mday))};
  if (!day.ok()) throw InputError("the month of " + text + " has no such day");
  return text;
}

std::string parse_id(const std::string& text) {
  if (split(text, " \t").empty()) throw InputError("it is empty; give the issue a unique name");
  return text;
}

/// Distributions install each BLAS as libblas.so.3, in a directory that is named after the implementation.
bool matches_library(const std::string& name, const TargetInfo& target_info) {
  if (!target_info.implementation.empty() && equals_normalized(name, target_info.implementation)) return true;
  std::error_code ignored;
  const fs::path path = fs::weakly_canonical(target_info.library, ignored);
  const auto contains_name = [&](const fs::path& part) { return to_upper(part.filename()).contains(to_upper(name)); };
  return contains_name(target_info.library) || contains_name(path) ||
         (target_info.implementation.empty() && contains_name(path.parent_path()));
}

Filter parse_nonempty_filter(std::string_view text) {
  Filter filter = parse_filter(text);
  if (filter.conditions.empty()) throw InputError("an empty filter would hide every bug; name the calls that fail");
  return filter;
}

KnownIssue read_issue(const TomlTable& table) {
  table.reject_unknown_fields({"id", "title", "target", "filter", "kind", "first_version", "last_version", "gpus",
                               "link", "workaround", "expires", "spoils_later_calls", "kernel", "operand", "historical",
                               "library", "cause", "access"});
  KnownIssue issue;
  issue.id = table.read_one("id", parse_id);
  issue.libraries = table.texts("library");
  issue.title = table.text("title");
  issue.link = table.text("link");
  issue.workaround = table.text("workaround");
  if (table.has("target")) issue.target = table.read_one("target", parse_target);
  issue.filters = table.read_each("filter", parse_nonempty_filter);
  issue.kinds = table.read_each("kind", parse_kind);
  if (table.has("first_version")) issue.first_version = table.read_one("first_version", parse_version);
  if (table.has("last_version")) issue.last_version = table.read_one("last_version", parse_version);
  if (std::is_gt(compare_versions(issue.first_version, issue.last_version)))
    table.refuse("last_version", "it comes before first_version");
  issue.signs = {table.text("kernel"), table.text("operand")};
  if (table.has("cause")) issue.signs.causes = table.read_each("cause", parse_cause_name);
  if (table.has("access")) issue.signs.access = table.read_one("access", parse_access);
  issue.is_historical = table.flag("historical", false);
  issue.gpus = table.texts("gpus");
  issue.corrupts_library_state = table.flag("spoils_later_calls", false);
  if (table.has("expires")) issue.expiry_date = table.read_one("expires", parse_date);
  return issue;
}

}  // namespace

bool KnownIssue::applies_to_target(const TargetInfo& target_info) const {
  if (is_historical) return false;
  const std::vector<int> version = parse_leading_version(target_info.version);
  if (version.empty() && !(first_version.empty() && last_version.empty())) return false;
  const auto matches_gpu = [&](const std::string& gpu) {
    return equals_normalized(gpu, fmt::format("sm_{}", target_info.compute_capability)) ||
           equals_normalized(gpu, target_info.device) ||
           std::ranges::any_of(split(target_info.device, " -"),
                               [&](std::string_view token) { return equals_normalized(token, gpu); });
  };
  return (target.empty() || target == target_info.target) && std::is_lteq(compare_versions(first_version, version)) &&
         std::is_lteq(compare_versions(version, last_version)) &&
         (gpus.empty() || std::ranges::any_of(gpus, matches_gpu)) &&
         (libraries.empty() ||
          std::ranges::any_of(libraries, [&](const std::string& name) { return matches_library(name, target_info); }));
}

bool KnownIssue::requires_suppression() const { return corrupts_library_state || std::ranges::any_of(kinds, is_fatal); }

bool KnownIssue::has_expired() const {
  return !expiry_date.empty() && expiry_date < fmt::format("{:%F}", fmt::gmtime(std::time(nullptr)));
}

bool KnownIssue::matches_failure(const TestCase& calls, const Verdict& verdict) const {
  const auto is_caused_by = [&](const Filter& filter) {
    const auto matches = [&](const Call& earlier) { return filter.matches(earlier); };
    return filter.matches(calls[verdict.call], verdict.algorithm) ||
           (corrupts_library_state && std::ranges::any_of(std::span(calls).first(verdict.call), matches));
  };
  const auto is_equivalent_kind = [&](VerdictKind kind) { return are_equivalent_kinds(kind, verdict.kind); };
  return std::ranges::any_of(kinds, is_equivalent_kind) && signs.matches(verdict) &&
         std::ranges::any_of(filters, is_caused_by);
}

std::vector<KnownIssue> parse_known_issues(std::string_view text, const std::string& source) {
  const TomlTable root = TomlTable::parse(text, source);
  root.require_format(kKnownIssuesFormat);
  root.reject_unknown_fields({"format", "issue"});
  std::vector<KnownIssue> issues;
  std::set<std::string> ids;
  for (const TomlTable& table : root.tables("issue")) {
    issues.push_back(read_issue(table));
    if (!ids.insert(issues.back().id).second) table.refuse("id", "an earlier issue has it too; give each its own");
  }
  return issues;
}

std::vector<KnownIssue> read_known_issues(const fs::path& path) {
  return parse_known_issues(read_text_file(path, 16 * kMiB), path);
}

const KnownIssue* find_known_issue(const std::vector<KnownIssue>& issues, const TargetInfo& target_info,
                                   const TestCase& calls, const Verdict& verdict) {
  const auto found = std::ranges::find_if(issues, [&](const KnownIssue& issue) {
    return issue.is_active(target_info) && issue.matches_failure(calls, verdict);
  });
  return found != issues.end() ? &*found : nullptr;
}

}  // namespace gemmfuzz
