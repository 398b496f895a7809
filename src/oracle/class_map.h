#pragma once

#include <cstdint>

#include "model/number_format.h"

namespace gemmfuzz {

/// Maps each index of one dimension to a class of the reduced problem. Shared by host and device.
///
/// Classes repeat with `period`. Phases from `live` on share one class, which holds zeros.
/// Each index in `singles` is a singleton class. With block scales, each class is split by its block.
struct ClassMap {
  static constexpr int kMostSingles = 3;
  static constexpr int kBlockPeriod = 3;

  std::int64_t size = 1;
  std::int64_t singles[kMostSingles] = {-1, -1, -1};  // NOLINT(*-c-arrays): std::array does not work in kernels.
  std::int32_t period = 1;
  std::int32_t live = 1;
  std::int32_t offset = 0;
  std::int32_t classes_per_block = 1;
  std::int32_t block_shift = 0;  ///< Log2 of the block length; 0 without blocks.

  [[nodiscard]] HOST_DEVICE std::int32_t phase_of(std::int64_t index) const {
    return static_cast<std::int32_t>(static_cast<std::uint64_t>(index + offset) % static_cast<std::uint32_t>(period));
  }

  [[nodiscard]] HOST_DEVICE std::int32_t class_at(std::int64_t index, std::int32_t phase) const {
    std::int32_t found = phase < live ? phase : live;
    for (int single = kMostSingles - 1; single >= 0; --single) {
      if (index == singles[single]) found = classes_per_block - kMostSingles + single;
    }
    if (block_shift == 0) return found;
    return found + classes_per_block * static_cast<std::int32_t>((index >> block_shift) % kBlockPeriod);
  }

  [[nodiscard]] HOST_DEVICE std::int32_t class_of(std::int64_t index) const { return class_at(index, phase_of(index)); }
  [[nodiscard]] std::int32_t class_count() const { return classes_per_block * (block_shift == 0 ? 1 : kBlockPeriod); }
  [[nodiscard]] bool is_identity() const { return singles[0] < 0 && period >= size; }
};

}  // namespace gemmfuzz
