#pragma once

#include <Random123/philox.h>

#include <cstdint>
#include <span>
#include <utility>

namespace gemmfuzz {

/// Random bits that depend on the seed and purpose alone. Stored entries rely on every method staying as it is,
/// which the distributions of <random> do not guarantee.
class DeterministicRng {
 public:
  enum class Purpose : std::uint8_t { classes, product, sides, algorithm, range };

  DeterministicRng(std::int64_t seed, Purpose purpose)
      : key_{{static_cast<std::uint64_t>(seed), static_cast<std::uint64_t>(purpose)}} {}

  std::uint64_t bits() {
    if (used_ % 4 == 0) block_ = r123::Philox4x64()({{used_ / 4, 0, 0, 0}}, key_);
    return block_[used_++ % 4];
  }

  /// Returns a uniform integer in [0, `limit`).
  template <typename Integer>
  Integer uniform_below(Integer limit) {
    return static_cast<Integer>(static_cast<__uint128_t>(bits()) * static_cast<std::uint64_t>(limit) >> 64);
  }

  double sign() { return 1 - 2 * uniform_below(2); }

  /// Returns a nonzero integer in [-`amplitude`, `amplitude`].
  double sample_nonzero_integer(int amplitude) {
    const int value = uniform_below(2 * amplitude) - amplitude;
    return value + static_cast<int>(value >= 0);
  }

  template <typename Item>
  void shuffle(std::span<Item> items) {
    for (std::size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[uniform_below(count)]);
  }

 private:
  r123::Philox4x64::key_type key_;
  r123::Philox4x64::ctr_type block_{};
  std::uint64_t used_ = 0;
};

}  // namespace gemmfuzz
