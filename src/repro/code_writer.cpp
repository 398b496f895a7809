#include "repro/code_writer.h"

#include <cmath>

namespace gemmfuzz {

void CodeWriter::add(std::string_view line) {
  constexpr std::size_t kMaxLineWidth = 116;
  if (line.starts_with('}')) --depth_;
  const bool opens_block = line.ends_with('{');
  std::size_t indent = line.empty() ? 0 : 2 * depth_;
  while (indent + line.size() > kMaxLineWidth && !line.starts_with("//")) {
    const std::size_t comma = line.rfind(", ", kMaxLineWidth - indent);
    if (comma == std::string_view::npos) break;
    text_.append(indent, ' ').append(line.substr(0, comma + 1)) += '\n';
    line.remove_prefix(comma + 2);
    indent = 2 * depth_ + 4;
  }
  text_.append(indent, ' ').append(line) += '\n';
  if (opens_block) ++depth_;
}

std::string ReproCall::get_variable_name(OperandRole role, std::int64_t group) const {
  const bool has_groups = call.groups > 1 && role <= OperandRole::d;
  return fmt::format("{}{}{}", to_string(role, call), has_groups ? fmt::to_string(group) : "", suffix);
}

std::string format_literal(double number) {
  if (std::isnan(number)) return "NAN";
  if (std::isinf(number)) return number > 0 ? "INFINITY" : "-INFINITY";
  if (number == 0 && std::signbit(number)) return "-0.0";
  // Without a decimal point, a large value would be an integer literal, which brace initialization rejects as
  // narrowing.
  return std::abs(number) < 0x1p24 ? fmt::to_string(number) : fmt::format("{:#}", number);
}

}  // namespace gemmfuzz
