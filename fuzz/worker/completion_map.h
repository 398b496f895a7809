#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace gemmfuzz {

/// Records which case indices of an unguided campaign have an outcome. It is in shared memory, so the supervisor can
/// requeue the others after a worker exits at any point.
///
/// It is a ring buffer: each slot holds the wrap count, plus 1, of the index that last completed there.
class CompletionMap {
 public:
  static constexpr std::int64_t kCapacity = 1 << 22;

  void mark_complete(std::int64_t shard_case_index) {
    if (shard_case_index >= 0) wrap_counts_[get_slot(shard_case_index)] = get_wrap_count(shard_case_index);
  }
  /// `shard_case_index` must be among the latest kCapacity indices.
  [[nodiscard]] bool is_complete(std::int64_t shard_case_index) const {
    return wrap_counts_[get_slot(shard_case_index)] == get_wrap_count(shard_case_index);
  }

 private:
  static std::size_t get_slot(std::int64_t shard_case_index) {
    return static_cast<std::size_t>(shard_case_index % kCapacity);
  }
  static std::uint8_t get_wrap_count(std::int64_t shard_case_index) {
    return static_cast<std::uint8_t>(shard_case_index / kCapacity + 1);
  }

  std::array<std::atomic<std::uint8_t>, kCapacity> wrap_counts_;
};

}  // namespace gemmfuzz
