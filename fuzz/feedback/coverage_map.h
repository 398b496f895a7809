#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "fuzz/generator/random_source.h"
#include "model/verdict.h"
#include "results/profile.h"

namespace gemmfuzz {

/// A campaign's coverage bitmap, and the seeds: the calls that first set its bits. It has a fixed size and no locks,
/// since it is in shared memory and any worker may terminate while using it.
class CoverageMap {
 public:
  /// Records the kernels that a call launched, and returns whether any is new.
  bool count_kernels(const Verdict& verdict);

  /// Records each combination of those kernels with a feature of `call`, and adds `call` as a seed if any is new.
  void observe(const Call& call, const Verdict& verdict, Profile profile);

  /// Samples a seed of `profile`. All kernel families are equally likely, however rarely the generator reaches them.
  [[nodiscard]] std::optional<Call> pick(Profile profile, RandomSource& rng) const;

  [[nodiscard]] std::int64_t kernel_count() const { return kernel_count_; }
  /// Returns the hashes of the kernel names, so that the distinct kernels of several shards can be counted.
  [[nodiscard]] std::vector<std::uint64_t> kernel_hashes() const;

  /// Serializes the seeds, one per line, for a later run.
  [[nodiscard]] std::string save() const;
  /// Adds the seeds in `text`, skipping invalid lines.
  void load(std::string_view text);

 private:
  static constexpr std::size_t kSeedBucketCount = 4096;
  static constexpr std::size_t kSeedsPerBucket = 4;

  /// The most recent seeds of one kernel family.
  struct SeedBucket {
    std::atomic<std::uint32_t> count;
    std::array<Call, kSeedsPerBucket> calls;
  };
  struct SeedPool {
    std::array<SeedBucket, kSeedBucketCount> buckets;
    std::array<std::uint16_t, kSeedBucketCount> used_buckets;
    std::atomic<std::uint32_t> used_bucket_count;
  };

  bool set_bit(std::uint64_t hash);
  void add_seed(const Call& call, Profile profile, std::size_t bucket_index);

  std::array<std::atomic<std::uint64_t>, 1 << 21> seen_;
  std::atomic<std::int64_t> kernel_count_;
  std::array<std::uint64_t, 1 << 20> kernel_hashes_;
  std::array<SeedPool, kProfileCount> pools_;
};

}  // namespace gemmfuzz
