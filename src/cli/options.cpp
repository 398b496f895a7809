#include "cli/options.h"

#include <fmt/format.h>

#include "model/case_line.h"
#include "model/contract.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/ranges.h"
#include "support/strings.h"

namespace gemmfuzz {

namespace {

bool is_entry(const fs::path& path) { return equals_normalized(path.extension().string(), ".toml"); }

/// Returns whether `operand` is a path. A case line that contains a dot or a slash always contains an `=`.
bool is_file(const std::string& operand) {
  std::error_code ignored_error;
  const bool looks_like_path = !operand.contains('=') && operand.find_first_of("./") != std::string::npos;
  return looks_like_path || fs::is_regular_file(operand, ignored_error);
}

}  // namespace

std::vector<TestCase> read_cases(const fs::path& path) {
  if (is_entry(path)) return {read_entry(path).calls};
  const std::string text = read_text_file(path, 64 * kMiB);
  std::vector<TestCase> cases;
  for (std::string_view line : split(without_byte_order_mark(text), "\r\n")) {
    line = line.substr(0, line.find('#'));
    try {
      if (!assignments(line).empty()) require_defined(cases.emplace_back(parse_case(line)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, at {}: {}", path.string(), quote_text(line), error.what()));
    }
  }
  if (cases.empty()) throw InputError(path.string() + " holds no case line");
  return cases;
}

std::vector<KnownIssue> CliOptions::load_known_issues() const {
  if (ignore_known_issues) return {};
  return read_known_issues(known_issues_file.empty() ? get_bundled_path("known-issues.toml") : known_issues_file);
}

std::vector<std::string> CliOptions::format_target_options() const {
  const TargetConfig& target = worker.target;
  std::vector<std::string> arguments;
  if (target.name != TargetConfig().name) arguments.insert(arguments.end(), {"--target", target.name});
  if (!target.library.empty()) arguments.insert(arguments.end(), {"--library", target.library});
  if (target.device != 0) arguments.insert(arguments.end(), {"--device", std::to_string(target.device)});
  for (const std::string& fault_spec : target.fault_specs) arguments.insert(arguments.end(), {"--plant", fault_spec});
  return arguments;
}

CorpusEntry CliOptions::parse_single_entry() const {
  if (operands.size() == 1 && is_entry(operands.front())) return read_entry(operands.front());
  const std::vector<TestCase> test_cases = parse_cases();
  if (test_cases.size() > 1) throw InputError("this command takes one case; join the calls of a sequence with ';'");
  CorpusEntry entry;
  entry.calls = test_cases.front();
  return entry;
}

std::vector<TestCase> CliOptions::parse_cases() const {
  std::vector<TestCase> parsed;
  std::vector<std::string> lines;
  for (const std::string& operand : operands) {
    if (is_file(operand)) {
      append_all(parsed, read_cases(operand));
      continue;
    }
    const std::vector<std::string> arguments = assignments(operand);
    const bool has_operation =
        arguments.empty() || (arguments[0].find_first_of("=;") == std::string::npos) || arguments[0].starts_with("op=");
    if (lines.empty() || (has_operation && !lines.back().ends_with(';'))) {
      lines.push_back(operand);
    } else {
      lines.back() += " " + operand;
    }
  }
  for (const std::string& line : lines) require_defined(parsed.emplace_back(parse_case(line)));
  return parsed;
}

}  // namespace gemmfuzz
