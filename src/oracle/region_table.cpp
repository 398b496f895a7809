#include "oracle/region_table.h"

#include <algorithm>

#include "support/ranges.h"

namespace gemmfuzz {
namespace {

/// Adds the padding of one operand, given the region of its elements.
class PaddingRegionBuilder {
 public:
  PaddingRegionBuilder(std::vector<BufferRegion>& regions, const BufferRegion& elements, const OperandSpec& operand)
      : regions_(&regions),
        elements_(elements),
        element_bytes_(get_size(operand.layout.type)),
        is_output_(!operand.allowed.empty()) {}

  /// A gap of `length` elements at `start`, repeated along the middle and outer axes.
  void add_gap(std::int64_t start, std::int64_t length, std::int64_t lines, std::int64_t planes) {
    if (length <= 2 * kRedZoneElements) {
      add_region(start, length, lines, planes);
    } else {
      add_region(start, kRedZoneElements, lines, planes);
      add_region(start + length - kRedZoneElements, kRedZoneElements, lines, planes);
    }
  }

 private:
  void add_region(std::int64_t start, std::int64_t length, std::int64_t lines, std::int64_t planes) {
    if (length <= 0 || lines <= 0 || planes <= 0) return;
    BufferRegion& region = regions_->emplace_back();
    region.origin = elements_.origin + start * element_bytes_;
    region.inner.size = length;
    region.middle.size = lines;
    region.middle.stride = elements_.middle.stride;
    region.outer.size = planes;
    region.outer.stride = elements_.outer.stride;
    region.format = elements_.format;
    region.components = elements_.components;
    region.has_canaries = is_output_;
    region.canary_origin = start * elements_.components;
  }

  std::vector<BufferRegion>* regions_;
  BufferRegion elements_;
  std::int64_t element_bytes_;
  bool is_output_;
};

template <typename Entry>
std::int64_t append(std::vector<Entry>& table, const std::vector<Entry>& entries) {
  if (entries.empty()) return kNoTable;
  append_all(table, entries);
  return std::ssize(table) - std::ssize(entries);
}

}  // namespace

std::array<int, 3> get_axis_dimensions(const OperandLayout& layout) {
  const std::vector<std::size_t> nesting = layout.nesting();
  const bool has_inner = !nesting.empty() && layout.strides[nesting[0]] == 1 && !(layout.reversed && nesting[0] == 0);
  std::array dimensions = {-1, -1, -1};
  std::ranges::copy(nesting, dimensions.begin() + (has_inner ? 0 : 1));
  return dimensions;
}

void RegionTable::add(const OperandSpec& operand, const BufferPlacement& placement) {
  const OperandLayout& layout = operand.layout;
  BufferRegion elements;
  elements.origin = placement.address;
  const std::array axes = {&elements.inner, &elements.middle, &elements.outer};
  const std::array dimensions = get_axis_dimensions(layout);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (dimensions[axis] < 0) continue;
    const auto dimension = static_cast<std::size_t>(dimensions[axis]);
    *axes[axis] = {layout.sizes[dimension], layout.strides[dimension], operand.maps[dimension],
                   operand.table_strides[dimension], layout.reversed && dimension == 0};
  }
  if (layout.is_empty()) elements.inner.size = 0;
  elements.format = get_format(layout.type);
  elements.components = info(layout.type).components;
  elements.initial = append(initial, operand.initial);
  elements.allowed = append(allowed, operand.allowed);
  elements.is_mask = layout.type == DataType::mask;
  elements.may_be_unchanged = operand.may_be_unchanged;
  regions.push_back(elements);

  PaddingRegionBuilder padding(regions, elements, operand);
  std::int64_t end = 0;
  if (!layout.is_empty()) {
    const std::int64_t line_end = elements.inner.size + operand.writable_padding;
    const std::int64_t plane_end = line_end + (elements.middle.size - 1) * elements.middle.stride;
    end = plane_end + (elements.outer.size - 1) * elements.outer.stride;
    padding.add_gap(line_end, elements.middle.stride - line_end, elements.middle.size - 1, elements.outer.size);
    padding.add_gap(plane_end, elements.outer.stride - plane_end, 1, elements.outer.size - 1);
  }
  const std::int64_t before = std::min(kRedZoneElements, placement.bytes_before / get_size(layout.type));
  const std::int64_t after = std::min(kRedZoneElements, placement.bytes_after / get_size(layout.type));
  padding.add_gap(-before, before, 1, 1);
  if (layout.extent - end <= kRedZoneElements) {
    padding.add_gap(end, layout.extent - end + after, 1, 1);
  } else {
    padding.add_gap(end, layout.extent - end, 1, 1);
    padding.add_gap(layout.extent, after, 1, 1);
  }
}

void RegionTable::clear() {
  regions.clear();
  initial.clear();
  allowed.clear();
}

}  // namespace gemmfuzz
