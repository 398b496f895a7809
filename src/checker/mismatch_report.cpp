#include "checker/mismatch_report.h"

#include <fmt/format.h>

namespace gemmfuzz {
namespace {

std::string describe(NumberFormat format, double value) {
  return format.bytes == 8 || format.is_integer() ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
}

std::string describe(const BufferRegion& region, const Interval& allowed) {
  if (region.is_mask)
    return fmt::format("bits {:#04x} set and {:#04x} clear", static_cast<int>(allowed.low),
                       static_cast<int>(allowed.high));
  if (allowed.low > allowed.high) return "NaN";
  if (allowed.low == allowed.high) return describe(region.format, allowed.low + 0.0);
  return fmt::format("{} to {}", describe(region.format, allowed.low), describe(region.format, allowed.high));
}

std::vector<std::string> format_mismatch_map(const VerificationResult& result) {
  std::vector<std::string> rows(kMismatchMapSize, std::string(kMismatchMapSize, '.'));
  const std::span words(result.picture);
  for (std::size_t cell = 0; cell < kMismatchMapSize * kMismatchMapSize; ++cell) {
    if ((words[cell / 64] >> cell % 64 & 1) != 0) rows[cell % kMismatchMapSize][cell / kMismatchMapSize] = '#';
  }
  return rows;
}

}  // namespace

Sample read_mismatch_sample(const VerificationContext& verification, std::size_t index) {
  const BufferRegion& region = verification.table->regions[index];
  const auto first = static_cast<std::int64_t>(verification.verification_results[index].first_wrong);
  const std::int64_t element = first / region.components;
  const std::int64_t line = element / region.inner.size;
  Sample sample{{element % region.inner.size, line % region.middle.size, line / region.middle.size}};
  sample.component = first % region.components;
  for_each_element(
      region, element, element + 1, 1, [&](std::int64_t /*element*/, std::int64_t offset, std::int32_t cell) {
        sample.address = region.origin + (offset * region.components + sample.component) * region.format.bytes;
        sample.entry = cell * region.components + static_cast<std::int32_t>(sample.component);
      });
  verification.context->copy(&sample.bits, sample.address, region.format.bytes);
  return sample;
}

void describe_wrong_values(Verdict& verdict, const CallExecution& execution, std::size_t index,
                           const VerificationContext& verification) {
  const OperandSpec& operand = execution.problem.operands[index];
  const BufferRegion& region = verification.table->regions[execution.first_regions[index]];
  const VerificationResult& result = verification.verification_results[execution.first_regions[index]];
  const Sample sample = read_mismatch_sample(verification, execution.first_regions[index]);
  std::array<std::int64_t, 3> coordinates{};
  const std::array dimensions = get_axis_dimensions(operand.layout);
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    if (dimensions[axis] >= 0) coordinates[static_cast<std::size_t>(dimensions[axis])] = sample.position[axis];
  }
  if (operand.layout.reversed) coordinates[0] = operand.layout.sizes[0] - 1 - coordinates[0];

  verdict.kind = result.wrong_and_unchanged == result.wrong ? VerdictKind::unwritten : VerdictKind::mismatch;
  verdict.operand = to_string(operand.role, execution.call);
  verdict.expected =
      describe(region, verification.table->allowed[static_cast<std::size_t>(region.allowed + sample.entry)]);
  verdict.actual = region.is_mask ? fmt::format("{:#04x}", sample.bits)
                                  : describe(region.format, decode(region.format, sample.bits));
  verdict.picture = format_mismatch_map(result);
  verdict.detail =
      fmt::format("{} of {} values of {} are {}, first at row {}, column {}", result.wrong,
                  region.element_count() * region.components, verdict.operand,
                  verdict.kind == VerdictKind::unwritten ? "unwritten" : "wrong", coordinates[0], coordinates[1]);
  if (operand.layout.sizes[2] > 1) verdict.detail += fmt::format(", member {}", coordinates[2]);
  if (execution.call.groups > 1) verdict.detail += fmt::format(", group {}", operand.group);
  if (sample.component == 1) verdict.detail += " (imaginary part)";
}

void describe_stray_write(Verdict& verdict, const CallExecution& execution, std::size_t index, std::size_t region_index,
                          const VerificationContext& verification) {
  const OperandSpec& operand = execution.problem.operands[index];
  const BufferRegion& region = verification.table->regions[region_index];
  const Sample sample = read_mismatch_sample(verification, region_index);
  verdict.kind = VerdictKind::stray_write;
  verdict.operand = to_string(operand.role, execution.call);
  verdict.expected = "unchanged";
  verdict.actual = describe(region.format, decode(region.format, sample.bits));
  verdict.detail =
      fmt::format("{} values changed in {}{}, first {} elements from its start",
                  verification.verification_results[region_index].wrong,
                  region_index == execution.first_regions[index] ? "the input " : "the padding of ", verdict.operand,
                  (sample.address - execution.addresses[index]) / get_size(operand.layout.type));
}

}  // namespace gemmfuzz
