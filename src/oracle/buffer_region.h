#pragma once

// Functions that fill and verify memory. They are compiled for both the host and the device.

#include <cstddef>
#include <cstdint>

#include "oracle/class_map.h"
#include "oracle/interval.h"

namespace gemmfuzz {

struct RegionAxis {
  std::int64_t size = 1;
  std::int64_t stride = 0;  ///< In elements.
  ClassMap map;
  std::int32_t table_stride = 0;
  bool reversed = false;
};

inline constexpr std::int64_t kNoTable = -1;

/// A strided 3-D range of memory with one kind of content: an operand's elements, or part of their padding.
struct BufferRegion {
  std::byte* origin = nullptr;
  RegionAxis inner, middle, outer;  ///< Elements along `inner` are adjacent and never reversed.
  NumberFormat format;
  std::int32_t components = 1;
  std::int64_t initial = kNoTable;  ///< Offset in the value table. kNoTable means poison or canaries.
  std::int64_t allowed = kNoTable;  ///< Offset in the interval table. kNoTable means read-only.
  std::int64_t canary_origin = 0;
  bool has_canaries = false;
  bool is_mask = false;
  bool may_be_unchanged = false;

  [[nodiscard]] HOST_DEVICE std::int64_t element_count() const { return inner.size * middle.size * outer.size; }
  [[nodiscard]] HOST_DEVICE std::int64_t element_bytes() const { return std::int64_t{format.bytes} * components; }
  [[nodiscard]] HOST_DEVICE std::byte* get_address(std::int64_t element) const {
    const std::int64_t line = element / inner.size;
    const std::int64_t plane = line / middle.size;
    return origin +
           (element - line * inner.size + (line - plane * middle.size) * middle.stride + plane * outer.stride) *
               element_bytes();
  }
};

struct LookupTables {
  const std::uint64_t* initial;
  const Interval* allowed;
};

/// The result of verifying one region. All counts are component counts.
struct VerificationResult {
  static constexpr std::uint64_t kNone = ~0ULL;

  std::uint64_t wrong = 0;
  std::uint64_t wrong_and_unchanged = 0;
  std::uint64_t changed = 0;
  std::uint64_t digest = 0;           ///< Hash of an output's bits, excluding exact repeats of a pattern.
  std::uint64_t first_wrong = kNone;  ///< Component index in memory order.
  float max_error_ratio = 0;          ///< Maximum of (distance from an interval's midpoint) / (its half-width).
  /// A 16 x 16 mismatch map: one bit per sixteenth of the inner axis, 16 bits per sixteenth of the lines.
  std::uint64_t picture[4] = {};  // NOLINT(*-c-arrays): std::array does not work in kernels.

  HOST_DEVICE void add(const VerificationResult& part) {
    wrong += part.wrong;
    wrong_and_unchanged += part.wrong_and_unchanged;
    changed += part.changed;
    digest += part.digest;
    if (part.first_wrong < first_wrong) first_wrong = part.first_wrong;
    if (part.max_error_ratio > max_error_ratio) max_error_ratio = part.max_error_ratio;
    for (int word = 0; word < 4; ++word) picture[word] |= part.picture[word];
  }
};

/// Returns a signalling NaN, which arithmetic changes, so it identifies unwritten values. Integers get a large value.
HOST_DEVICE constexpr std::uint64_t poison_bits(NumberFormat format) {
  if (format.is_integer()) return 0x7B7B7B7B7B7B7B7BULL & (format.sign_mask() - 1);
  return format.has_infinity ? format.exponent_mask() | 1ULL << (format.fraction_bits - 2) : format.sign_mask() - 1;
}

HOST_DEVICE constexpr std::uint64_t scrambled(std::uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15ULL;
  return bits ^ bits >> 29;
}

/// Returns a finite value that differs from its neighbours. Arithmetic on a NaN canary would write the same NaN back.
HOST_DEVICE constexpr std::uint64_t canary_bits(NumberFormat format, std::int64_t position) {
  const std::uint64_t noise = scrambled(static_cast<std::uint64_t>(position) * 2 + 0x51);
  if (format.is_integer()) return (noise | 1) & (format.sign_mask() - 1);
  return (noise & (format.sign_mask() | format.fraction_mask())) | static_cast<std::uint64_t>(format.bias() + 3)
                                                                       << format.fraction_bits;
}

/// Calls `visit(element, offset, cell)` for elements first, first + step, ... below `end`, counted in memory order.
/// It divides once for each line, not for each element.
template <typename Visit>
HOST_DEVICE void for_each_element(const BufferRegion& region, std::int64_t first, std::int64_t end, std::int32_t step,
                                  Visit visit) {
  const auto quotient = [](std::int64_t value, std::int64_t unit) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(value) / static_cast<std::uint64_t>(unit));
  };
  const auto get_cell_offset = [](const RegionAxis& axis, std::int64_t index) {
    return axis.table_stride == 0
               ? 0
               : axis.table_stride * axis.map.class_of(axis.reversed ? axis.size - 1 - index : index);
  };
  const ClassMap map = region.inner.map;
  const std::int32_t table_stride = region.inner.table_stride;
  const std::int64_t length = region.inner.size;
  const std::int32_t phase_step = step % map.period;
  for (std::int64_t element = first; element < end;) {
    const std::int64_t line = quotient(element, length);
    const std::int64_t plane = region.outer.size == 1 ? 0 : quotient(line, region.middle.size);
    const std::int64_t line_in_plane = line - plane * region.middle.size;
    const std::int64_t start = line * length;
    const std::int64_t shift = line_in_plane * region.middle.stride + plane * region.outer.stride - start;
    const std::int32_t line_cell = get_cell_offset(region.middle, line_in_plane) + get_cell_offset(region.outer, plane);
    const std::int64_t stop = start + length < end ? start + length : end;
    for (std::int32_t phase = map.phase_of(element - start); element < stop; element += step) {
      visit(element, element + shift, line_cell + table_stride * map.class_at(element - start, phase));
      phase -= map.period - phase_step;
      if (phase < 0) phase += map.period;
    }
  }
}

/// Like `for_each_element`, by component: `visit(index, word, table entry, bits it was filled with)`.
template <typename Word, int components, typename Visit>
HOST_DEVICE void for_each_word(const BufferRegion& region, LookupTables tables, std::int64_t first, std::int64_t end,
                               std::int32_t step, Visit visit) {
  auto* const words = reinterpret_cast<Word*>(region.origin);
  const NumberFormat format = region.format;
  const std::uint64_t* const initial = region.initial == kNoTable ? nullptr : tables.initial + region.initial;
  const std::uint64_t poison = poison_bits(format);
  const bool has_canaries = region.has_canaries;
  const std::int64_t canary_origin = region.canary_origin;
  for_each_element(region, first, end, step, [&](std::int64_t element, std::int64_t offset, std::int32_t cell) {
    for (int component = 0; component < components; ++component) {
      const std::int64_t word = offset * components + component;
      const std::int32_t entry = cell * components + component;
      const std::uint64_t fill_bits = has_canaries ? canary_bits(format, canary_origin + word) : poison;
      visit(element * components + component, words[word], entry,
            static_cast<Word>(initial != nullptr ? initial[entry] : fill_bits));
    }
  });
}

template <typename Visit>
HOST_DEVICE void dispatch_for_each_word(const BufferRegion& region, LookupTables tables, std::int64_t first,
                                        std::int64_t end, std::int32_t step, Visit visit) {
  switch (region.format.bytes * 10 + region.components) {
    case 11: return for_each_word<std::uint8_t, 1>(region, tables, first, end, step, visit);
    case 21: return for_each_word<std::uint16_t, 1>(region, tables, first, end, step, visit);
    case 41: return for_each_word<std::uint32_t, 1>(region, tables, first, end, step, visit);
    case 42: return for_each_word<std::uint32_t, 2>(region, tables, first, end, step, visit);
    case 81: return for_each_word<std::uint64_t, 1>(region, tables, first, end, step, visit);
    default: return for_each_word<std::uint64_t, 2>(region, tables, first, end, step, visit);
  }
}

[[gnu::flatten]] HOST_DEVICE inline void fill(const BufferRegion& region, LookupTables tables, std::int64_t first,
                                              std::int64_t end, std::int32_t step) {
  dispatch_for_each_word(region, tables, first, end, step,
                         [](std::int64_t, auto& word, std::int32_t, auto initial_word) { word = initial_word; });
}

HOST_DEVICE inline bool is_allowed(const Interval& allowed, NumberFormat format, bool is_mask, std::uint64_t bits) {
  if (!is_mask) return allowed.contains(decode(format, bits));
  const auto set = static_cast<std::uint64_t>(allowed.low);
  return (bits & set) == set && (bits & static_cast<std::uint64_t>(allowed.high)) == 0;
}

[[gnu::flatten]] HOST_DEVICE inline VerificationResult verify(const BufferRegion& region, LookupTables tables,
                                                              std::int64_t first, std::int64_t end, std::int32_t step) {
  VerificationResult result;
  const auto record_mismatch = [&](std::int64_t index) {
    if (result.wrong++ == 0) result.first_wrong = static_cast<std::uint64_t>(index);
    const std::int64_t element = index / region.components;
    const std::int64_t line = element / region.inner.size;
    const std::int64_t cell = line * 16 / (region.middle.size * region.outer.size) * 16 +
                              (element - line * region.inner.size) * 16 / region.inner.size;
    for (int word = 0; word < 4; ++word) result.picture[word] |= cell / 64 == word ? 1ULL << cell % 64 : 0;
  };
  if (region.allowed == kNoTable) {
    dispatch_for_each_word(region, tables, first, end, step,
                           [&](std::int64_t index, auto word, std::int32_t, auto initial_word) {
                             if (word != initial_word) record_mismatch(index);
                           });
    result.changed = result.wrong;
    return result;
  }
  const Interval* const intervals = tables.allowed + region.allowed;
  const NumberFormat format = region.format;
  const bool is_mask = region.is_mask;
  const bool may_be_unchanged = region.may_be_unchanged;
  dispatch_for_each_word(
      region, tables, first, end, step, [&](std::int64_t index, auto word, std::int32_t entry, auto initial_word) {
        const Interval allowed = intervals[entry];
        result.changed += word != initial_word ? 1 : 0;
        if (!is_mask) result.digest += scrambled(word ^ scrambled(static_cast<std::uint64_t>(index)));
        if (!is_allowed(allowed, format, is_mask, word)) {
          if (may_be_unchanged && word == initial_word) return;
          record_mismatch(index);
          result.wrong_and_unchanged += word == initial_word ? 1 : 0;
        } else if (allowed.low < allowed.high && !is_mask && !allowed.allows_nan) {
          const auto centre_offset = static_cast<float>(2 * decode(format, word) - allowed.low - allowed.high);
          const float error_ratio =
              (centre_offset < 0 ? -centre_offset : centre_offset) / static_cast<float>(allowed.high - allowed.low);
          if (error_ratio > result.max_error_ratio) result.max_error_ratio = error_ratio;
        }
      });
  return result;
}

}  // namespace gemmfuzz
