#include "target/buffer_placement.h"

#include <algorithm>

#include "model/contract.h"
#include "support/integer_math.h"

namespace gemmfuzz {

namespace {

constexpr std::int64_t kMaxMarginBytes = 8 * kMiB;

/// Returns the mapped bytes on each side of an operand. Without a guard page they hold 256 more rows or columns.
std::int64_t get_margin_bytes(const OperandLayout& layout, GuardPageSide guard) {
  if (guard != GuardPageSide::none) return 0;
  const std::int64_t bytes =
      saturating_multiply(std::max(layout.strides[0], layout.strides[1]), 256 * get_size(layout.type));
  return std::clamp(bytes, 64 * kKiB, kMaxMarginBytes);
}

}  // namespace

std::int64_t block_bytes(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule) {
  const bool is_offset = layout.align != kAlignToGuardPage && layout.align < kDefaultAlignment;
  return round_up(std::max<std::int64_t>(layout.bytes(), 1) + (is_offset ? 2 * layout.align : 0) +
                      2 * get_margin_bytes(layout, guard),
                  granule);
}

std::int64_t offset_in_block(const OperandLayout& layout, GuardPageSide guard, std::int64_t block) {
  if (guard == GuardPageSide::none) return get_margin_bytes(layout, guard) + layout.align % kDefaultAlignment;
  if (layout.align == kAlignToGuardPage) return guard == GuardPageSide::end ? block - layout.bytes() : 0;
  if (layout.align == kDefaultAlignment)
    return guard == GuardPageSide::end ? round_down(block - layout.bytes(), layout.align) : 0;
  // The offset is an odd multiple of `layout.align`, so that the pointer has no higher alignment.
  return layout.align +
         (guard == GuardPageSide::end ? round_down(block - layout.bytes() - layout.align, 2 * layout.align) : 0);
}

std::vector<ByteRange> ranges_to_map(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule) {
  constexpr std::int64_t kMaxMappedGapBytes = 8 * kMiB;
  constexpr std::int64_t kMaxRanges = 4096;
  // 64 KiB is far more than a tile reads into padding.
  const std::int64_t margin = std::max(64 * kKiB, get_margin_bytes(layout, guard));
  const std::int64_t block = block_bytes(layout, guard, granule);
  const std::int64_t element_bytes = get_size(layout.type);
  if (layout.is_empty() || block >= kSaturationLimit) return {{0, block}};

  // A contiguous run extends over each dimension with small gaps, and is repeated along the other dimensions.
  std::int64_t run = element_bytes;
  std::vector<std::int64_t> starts = {offset_in_block(layout, guard, block)};
  for (const std::size_t axis : layout.nesting()) {
    const std::int64_t stride = layout.strides[axis] * element_bytes;
    if (starts.size() == 1 && stride - run <= kMaxMappedGapBytes) {
      run += (layout.sizes[axis] - 1) * stride;
      continue;
    }
    const std::size_t count = starts.size();
    if (saturating_multiply(std::ssize(starts), layout.sizes[axis]) > kMaxRanges) return {{0, block}};
    for (std::int64_t index = 1; index < layout.sizes[axis]; ++index) {
      for (std::size_t inner = 0; inner < count; ++inner) starts.push_back(starts[inner] + index * stride);
    }
  }

  std::vector<ByteRange> ranges;
  const auto add = [&](std::int64_t start, std::int64_t end) {
    const ByteRange range{round_down(std::max<std::int64_t>(start - margin, 0), granule),
                          std::min(round_up(end + margin, granule), block)};
    if (!ranges.empty() && range.start <= ranges.back().end) {
      ranges.back().end = std::max(ranges.back().end, range.end);
    } else {
      ranges.push_back(range);
    }
  };
  for (const std::int64_t start : starts) add(start, start + run);
  add(starts.front() + layout.bytes(), starts.front() + layout.bytes());
  return ranges;
}

bool has_full_margins(const Call& call) {
  return call.guard == GuardPageSide::none &&
         std::ranges::all_of(std::array{OperandRole::a, OperandRole::b, OperandRole::d}, [&](OperandRole role) {
           return get_margin_bytes(get_layout(call, role), call.guard) < kMaxMarginBytes;
         });
}

std::int64_t mapped_bytes(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule) {
  std::int64_t bytes = 0;
  for (const ByteRange& range : ranges_to_map(layout, guard, granule)) bytes += range.end - range.start;
  return bytes;
}

bool is_large(const TestCase& calls, std::int64_t limit) {
  constexpr std::int64_t kMaxGranule = 2 * kMiB;
  std::int64_t bytes = 0;
  for (const Call& call : calls) {
    const Call valid = get_valid_call(call, evaluate_contract(call, {}));
    for (const OperandRole role :
         {OperandRole::a, OperandRole::b, OperandRole::c, OperandRole::d, OperandRole::bias, OperandRole::aux}) {
      if (!has_operand(valid, role)) continue;
      bytes = std::min(bytes + mapped_bytes(get_layout(valid, role), valid.guard, kMaxGranule), kSaturationLimit);
    }
  }
  // Shrinking and generalization also run cases that are several times larger.
  return bytes > limit / 24;
}

BufferPlacement place(const OperandLayout& layout, GuardPageSide guard, const GuardedBuffer& block) {
  const std::int64_t offset = offset_in_block(layout, guard, block.size());
  return {block.begin() + offset, offset, block.size() - offset - layout.bytes()};
}

}  // namespace gemmfuzz
