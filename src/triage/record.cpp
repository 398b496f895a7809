#include "triage/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/case_line.h"
#include "model/cuda_names.h"
#include "model/keys.h"
#include "support/errors.h"

namespace gemmfuzz {

void PartialCall::set_key(std::string_view key, std::string_view value) {
  for (std::string& line : lines_) line.append(" ").append(key).append("=").append(value);
}

void PartialCall::assume_key(std::string_view key, const std::vector<std::string>& values) {
  assumed_.emplace_back(key);
  if (values.empty()) return;
  std::vector<std::string> combinations;
  for (const std::string& line : lines_) {
    for (const std::string& value : values) combinations.push_back(fmt::format("{} {}={}", line, key, value));
  }
  lines_ = std::move(combinations);
}

void PartialCall::set_or_assume_key(std::string_view key, std::string_view value,
                                    const std::vector<std::string>& fallback_values) {
  value.empty() ? assume_key(key, fallback_values) : set_key(key, value);
}

void ParsedLogBuilder::set_source_line(std::int64_t line, std::function<std::string()> text) {
  line_ = line;
  text_ = std::move(text);
}

bool ParsedLogBuilder::is_near_first_error() const {
  constexpr std::int64_t kMaxTracebackLines = 400;
  return error_line_ == 0 || line_ - error_line_ <= kMaxTracebackLines;
}

void ParsedLogBuilder::add_diagnostic(LogDiagnostic::Category category, std::string description, std::string advice) {
  // An environment error after the first error is a consequence of it.
  const bool is_late = category == LogDiagnostic::Category::environment ? error_line_ != 0 && line_ > error_line_
                                                                        : !is_near_first_error();
  if (is_late || parsed_log_.find_diagnostic(category) != nullptr) return;
  parsed_log_.diagnostics.push_back({category, std::move(description), std::move(advice), {line_, text_()}});
  if (error_line_ == 0 && category != LogDiagnostic::Category::environment) error_line_ = line_;
}

void ParsedLogBuilder::record_status(Status status) {
  if (parsed_log_.status || !is_near_first_error()) return;
  parsed_log_.status = status;
  add_diagnostic(LogDiagnostic::Category::failure, "a call gave " + to_string(status));
}

void ParsedLogBuilder::record_routine(std::string_view name) {
  if (parsed_log_.routine.empty() && is_near_first_error()) parsed_log_.routine = name;
}

void ParsedLogBuilder::record_version(std::string_view version) {
  if (parsed_log_.library_version.empty()) parsed_log_.library_version = version;
}

std::vector<CandidateCall> ParsedLogBuilder::make_candidates(const PartialCall& partial_call) const {
  std::vector<CandidateCall> candidates;
  try {
    for (const std::string& line : partial_call.lines())
      candidates.push_back({parse_case(line).front(), partial_call.assumed(), {line_, text_()}});
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {} of the log: {}", line_, error.what()));
  }
  return candidates;
}

void ParsedLogBuilder::record_failed_call(const PartialCall& partial_call) {
  if (!parsed_log_.failed.empty() || !is_near_first_error()) return;
  parsed_log_.failed = make_candidates(partial_call);
  add_diagnostic(LogDiagnostic::Category::failure, "a call failed");
}

void ParsedLogBuilder::record_logged_call(const PartialCall& partial_call) {
  constexpr std::size_t kMaxCalls = 20'000;
  if (error_line_ != 0) return;
  const auto known = logged_.find(partial_call.lines().front());
  if (known != logged_.end()) {
    parsed_log_.last_logged = parsed_log_.logged[known->second];
    parsed_log_.last_logged->source.line = line_;
    return;
  }
  const CandidateCall candidate = make_candidates(partial_call).front();
  parsed_log_.last_logged = candidate;
  parsed_log_.has_more_calls |= logged_.size() == kMaxCalls;
  if (parsed_log_.has_more_calls) return;
  logged_.emplace(partial_call.lines().front(), parsed_log_.logged.size());
  parsed_log_.logged.push_back(candidate);
}

std::string LogRecord::find(const RE2& pattern) const {
  std::string found;
  RE2::PartialMatch(piece(), pattern, &found);
  return found;
}

std::string LogRecord::get_token_after(std::string_view label) const {
  const std::size_t found = text.find(label);
  if (found == std::string_view::npos) return {};
  const std::string_view rest = text.substr(found + label.size());
  const bool is_identifier = !rest.empty() && rest[0] >= 'A' && rest[0] <= 'Z';
  return std::string(
      rest.substr(0, rest.find_first_not_of(is_identifier ? "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789" : "0123456789",
                                            rest.starts_with('-') ? 1 : 0)));
}

std::string parse_cuda_type(std::string_view cuda_code_or_name) {
  for (const TypeInfo& type : std::span(kTypes).first(kNumberTypeCount)) {
    if (cuda_code_or_name == type.cuda_name || cuda_code_or_name == fmt::to_string(type.cuda_code))
      return std::string(type.name);
  }
  return {};
}

std::string parse_cuda_compute_type(std::string_view cuda_code_or_name) {
  for (const auto& [compute, name] : kComputeNames) {
    const auto code = static_cast<Value>(compute);
    if (cuda_code_or_name == name || cuda_code_or_name == fmt::to_string(code))
      return get_key<&Call::compute>().print(code);
  }
  return {};
}

}  // namespace gemmfuzz
