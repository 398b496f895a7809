#include <fmt/ranges.h>

#include <algorithm>

#include "repro/emitters.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {
namespace {

std::string format_initializer(const ClassMap& map) {
  return fmt::format("{{{}, {{{}}}, {}, {}, {}, {}, {}}}", map.size, fmt::join(map.singles, ", "), map.period, map.live,
                     map.offset, map.classes_per_block, map.block_shift);
}

std::string format_initializer(const Interval& allowed) {
  return fmt::format("{{{}, {}{}}}", format_literal(allowed.low), format_literal(allowed.high),
                     allowed.allows_nan ? ", true" : "");
}

std::vector<std::string> format_axes(const OperandSpec& operand) {
  const OperandLayout& layout = operand.layout;
  if (layout.is_empty()) return {"{0, 1, 0, false, {}}"};
  std::vector<std::size_t> nesting = layout.nesting();
  // Writable padding follows the rows, even if there is only one row.
  if (operand.writable_padding > 0 && layout.sizes[0] == 1) nesting.insert(nesting.begin(), 0);
  std::vector<std::string> axes;
  axes.reserve(nesting.size());
  for (const std::size_t axis : nesting) {
    axes.push_back(fmt::format("{{{}, {}, {}, {}, {}}}", layout.sizes[axis], layout.strides[axis],
                               operand.table_strides[axis], layout.reversed && axis == 0,
                               format_initializer(operand.maps[axis])));
  }
  std::ranges::reverse(axes);
  return axes;
}

template <typename Item, typename Print>
std::string join_formatted(const std::vector<Item>& items, Print print) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), print);
  return fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace

void write_operand(CodeWriter& out, const ReproCall& repro_call, const OperandSpec& operand, std::int64_t granule) {
  const OperandLayout& layout = operand.layout;
  const std::string name = repro_call.get_variable_name(operand.role, operand.group);
  const std::int64_t block = block_bytes(layout, repro_call.call.guard, granule);
  const std::string ranges = join_formatted(ranges_to_map(layout, repro_call.call.guard, granule), [](ByteRange range) {
    return fmt::format("{{{}, {}}}", range.start, range.end);
  });
  out.write_line("Operand<{}{}> {}({}, {{{}}}, {});", info(layout.type).cpp_name, is_complex(layout.type) ? ", 2" : "",
                 name, block, ranges, offset_in_block(layout, repro_call.call.guard, block));
  if (const std::vector<std::string> axes = format_axes(operand); !axes.empty())
    out.write_line("{}.axes = {{{}}};", name, fmt::join(axes, ", "));
  if (!operand.initial.empty()) {
    out.write_line("{}.values = {{{}}};", name, join_formatted(operand.initial, [&](std::uint64_t bits) {
                     return layout.type == DataType::mask ? fmt::to_string(bits)
                                                          : format_literal(decode(get_format(layout.type), bits));
                   }));
  }
  if (!operand.allowed.empty()) {
    out.write_line("{}.allowed = {{{}}};", name, join_formatted(operand.allowed, [](const Interval& allowed) {
                     return format_initializer(allowed);
                   }));
  }
  if (operand.may_be_unchanged) out.write_line("{}.may_stay = true;", name);
  if (operand.writable_padding > 0) out.write_line("{}.free_padding = {};", name, operand.writable_padding);
  out.write_line("{}.fill();", name);
  if (operand.role == OperandRole::a && has_aliased_inputs(repro_call.call))
    out.write_line("const auto {} = {}.alias({});", repro_call.get_variable_name(OperandRole::b), name,
                   repro_call.call.offset_b);
}

}  // namespace gemmfuzz
