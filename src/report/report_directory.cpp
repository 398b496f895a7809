#include "report/report_directory.h"

#include <fmt/format.h>

#include <cstring>

#include "report/result_json.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr const char* kSummary = "summary.json";
constexpr const char* kJunit = "junit.xml";
constexpr const char* kMarkdown = "summary.md";
constexpr const char* kPage = "index.html";
constexpr const char* kKernels = "kernels.bin";
constexpr const char* kOutcomes = "outcomes.bin";

/// Copying or printing a JSON value recurses once for each level.
constexpr int kMaxJsonDepth = 64;

int get_nesting_depth(std::string_view json) {
  int depth = 0;
  int max_depth = 0;
  bool is_in_string = false;
  for (std::size_t index = 0; index < json.size(); ++index) {
    const char character = json[index];
    if (character == '\\') ++index;
    if (character == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (character == '[' || character == '{') max_depth = std::max(max_depth, ++depth);
    if (character == ']' || character == '}') --depth;
  }
  return max_depth;
}

}  // namespace

void start_report(const fs::path& directory) {
  require_writable_directory(directory);
  fs::create_directories(directory);
  for (const char* name : {kSummary, kJunit, kMarkdown, kPage, kKernels, kOutcomes}) fs::remove(directory / name);
}

fs::path outcome_path(const fs::path& directory) { return fs::absolute(directory) / kOutcomes; }

void write_report(const fs::path& directory, const Report& report) {
  write_file(directory / kJunit, render_junit(report));
  write_file(directory / kMarkdown, render_markdown(report));
  write_file(directory / kPage, render_html(report));
  // The summary is written last because it marks the report as complete.
  write_file(directory / kSummary, print(report.data));
}

void write_report(const fs::path& directory, const RunResult& result) {
  const std::span hashes(result.kernel_hashes);
  if (!hashes.empty())
    write_file(directory / kKernels, {reinterpret_cast<const char*>(hashes.data()), hashes.size_bytes()});
  write_report(directory, make_report(result));
}

Json read_json(const fs::path& file) {
  const std::string text = read_text_file(file, 256 * kMiB);
  if (get_nesting_depth(text) > kMaxJsonDepth)
    throw InputError(fmt::format("{} is nested more than {} levels deep", file.string(), kMaxJsonDepth));
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw InputError(file.string() + " is not a JSON object in UTF-8; is it truncated?");
  return json;
}

RunResult read_report(const fs::path& directory) {
  const Json json = read_json(directory / kSummary);
  RunResult result;
  try {
    result = result_from_json(json);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is not the report of a run: {}", (directory / kSummary).string(), error.what()));
  }
  if (!fs::exists(directory / kKernels)) return result;
  const std::string bytes = read_file(directory / kKernels, 64 * kMiB);
  result.kernel_hashes.resize(bytes.size() / sizeof(std::uint64_t));
  std::memcpy(result.kernel_hashes.data(), bytes.data(), std::span(result.kernel_hashes).size_bytes());
  return result;
}

}  // namespace gemmfuzz
