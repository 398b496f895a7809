#pragma once

#include <span>
#include <vector>

#include "oracle/buffer_region.h"
#include "oracle/call_expectation.h"

namespace gemmfuzz {

/// Padding is verified up to this many elements from an operand element, so gaps up to twice this are fully verified.
inline constexpr std::int64_t kRedZoneElements = 256;

/// An operand's location in memory.
struct BufferPlacement {
  std::byte* address = nullptr;
  std::int64_t bytes_before = 0, bytes_after = 0;  ///< Mapped bytes beyond its extent.
};

/// The regions of any number of operands, so that one pass fills them all and one pass verifies them.
struct RegionTable {
  std::vector<BufferRegion> regions;
  std::vector<std::uint64_t> initial;
  std::vector<Interval> allowed;

  /// Appends the region of the operand's elements, which may be empty, and then those of its padding.
  void add(const OperandSpec& operand, const BufferPlacement& placement);
  void clear();
  [[nodiscard]] LookupTables tables() const { return {initial.data(), allowed.data()}; }
};

/// Returns the operand dimension along each of a region's inner, middle and outer axes; -1 where there is none.
std::array<int, 3> get_axis_dimensions(const OperandLayout& layout);

}  // namespace gemmfuzz
