#include "fuzz/feedback/coverage_map.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "findings/kernel_name.h"
#include "model/case_line.h"
#include "model/edit.h"
#include "model/layout.h"
#include "oracle/buffer_region.h"
#include "support/errors.h"
#include "support/hash.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

template <typename... Parts>
std::uint64_t combine_hashes(std::uint64_t hash, Parts... parts) {
  ((hash = scrambled(scrambled(hash) + static_cast<std::uint64_t>(parts) + 1)), ...);
  return hash;
}

int classify_scalar(double scalar) { return scalar == 0 ? 0 : scalar == 1 ? 1 : 2; }

/// Each size up to 2 has its own class. Larger sizes are classified by their alignment, up to 256.
std::int64_t classify_size(std::int64_t size) { return size <= 2 ? -1 - size : get_alignment(size, 256); }

std::int64_t classify_value(const Key& key, Value value) {
  switch (key.category) {
    case KeyCategory::size: return bit_count(std::abs(value));
    case KeyCategory::stride: return value == 0 ? 0 : get_alignment(value, 16) + (value > kGiB / 16 ? 32 : 0);
    case KeyCategory::number: return value < 0 ? -1 : bit_count(value) / 3;
    case KeyCategory::scalar: return classify_scalar(std::bit_cast<double>(value));
    default: return value;
  }
}

}  // namespace

bool CoverageMap::set_bit(std::uint64_t hash) {
  std::atomic<std::uint64_t>& word = seen_[hash / 64 % seen_.size()];
  const std::uint64_t bit = 1ULL << hash % 64;
  return (word.load(std::memory_order_relaxed) & bit) == 0 &&
         (word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
}

bool CoverageMap::count_kernels(const Verdict& verdict) {
  bool has_new = false;
  for (const std::string& kernel : verdict.kernels) {
    // Two bits are set, so that a hash collision with a feature combination rarely hides a kernel.
    const std::uint64_t hash = hash_text(kernel);
    if (static_cast<int>(set_bit(hash)) + static_cast<int>(set_bit(scrambled(hash))) == 0) continue;
    kernel_hashes_[static_cast<std::size_t>(kernel_count_++) % kernel_hashes_.size()] = hash;
    has_new = true;
  }
  return has_new;
}

std::vector<std::uint64_t> CoverageMap::kernel_hashes() const {
  // Two threads that first launch a kernel at the same time may both record it.
  const std::set distinct(kernel_hashes_.begin(),
                          kernel_hashes_.begin() + std::min(kernel_count(), std::ssize(kernel_hashes_)));
  return {distinct.begin(), distinct.end()};
}

void CoverageMap::observe(const Call& call, const Verdict& verdict, Profile profile) {
  std::uint64_t kernels = combine_hashes(0, call.type);
  std::uint64_t family = kernels;
  for (const std::string& kernel : verdict.kernels) {
    kernels = combine_hashes(kernels, hash_text(kernel));
    family = combine_hashes(family, hash_text(kernel_family(kernel)));
  }
  // Without kernel names, the arguments that usually select a kernel identify it.
  if (verdict.kernels.empty())
    kernels = family = combine_hashes(family, call.op, call.transa, call.transb, call.epilogue, call.alpha == 0);

  bool is_new = set_bit(combine_hashes(kernels, classify_scalar(call.alpha), classify_scalar(call.beta)));
  is_new |= set_bit(combine_hashes(kernels, call.m % 8 == 0, call.n % 8 == 0, call.k % 8 == 0));
  is_new |= set_bit(combine_hashes(family, profile));
  for (const Key& key : keys()) {
    const Value value = key.get(call);
    if (key.category == KeyCategory::probe || key.category == KeyCategory::data ||
        (key.category != KeyCategory::size && value == key.get_default(call)))
      continue;
    is_new |= set_bit(combine_hashes(family, key.index, classify_value(key, value)));
    if (key.category == KeyCategory::size)
      is_new |= set_bit(combine_hashes(~family, key.index, classify_size(value), value % 4));
  }
  if (is_new) add_seed(call, profile, family % kSeedBucketCount);
}

void CoverageMap::add_seed(const Call& call, Profile profile, std::size_t bucket_index) {
  SeedPool& pool = pools_[static_cast<std::size_t>(profile)];
  const std::uint32_t count = pool.buckets[bucket_index].count++;
  pool.buckets[bucket_index].calls[count % kSeedsPerBucket] = call;
  if (count == 0) pool.used_buckets[pool.used_bucket_count++] = static_cast<std::uint16_t>(bucket_index);
}

std::optional<Call> CoverageMap::pick(Profile profile, RandomSource& rng) const {
  const SeedPool& pool = pools_[static_cast<std::size_t>(profile)];
  if (pool.used_bucket_count == 0) return std::nullopt;
  const SeedBucket& bucket =
      pool.buckets[pool.used_buckets[static_cast<std::size_t>(rng.sample_between(0, pool.used_bucket_count - 1))]];
  Call call = bucket.calls[static_cast<std::size_t>(
      rng.sample_between(0, std::min<std::int64_t>(bucket.count, kSeedsPerBucket) - 1))];
  // A slot read while it is written holds a mixture of two calls, or zeros.
  if (call.groups < 1 || !is_documented(call.op, get_type_combination(call))) return std::nullopt;
  complete(call, get_non_default_keys(call));
  return call;
}

std::string CoverageMap::save() const {
  std::string text;
  for (std::size_t profile = 0; profile < kProfileCount; ++profile) {
    for (std::size_t index = 0; index < pools_[profile].used_bucket_count; ++index) {
      const std::uint16_t bucket_index = pools_[profile].used_buckets[index];
      const SeedBucket& bucket = pools_[profile].buckets[bucket_index];
      for (const Call& call : std::span(bucket.calls).first(std::min<std::size_t>(bucket.count, kSeedsPerBucket))) {
        if (call.groups >= 1) text += fmt::format("{}\t{}\t{}\n", kProfileNames[profile], bucket_index, print(call));
      }
    }
  }
  return text;
}

void CoverageMap::load(std::string_view text) {
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> fields = split(line, "\t");
    std::size_t bucket_index = 0;
    if (fields.size() != 3 || std::from_chars(fields[1].begin(), fields[1].end(), bucket_index).ptr != fields[1].end())
      continue;
    try {
      if (const ProfileSelection profile = parse_profile(fields[0]))
        add_seed(parse_case(fields[2]).front(), *profile, bucket_index % kSeedBucketCount);
    } catch (const InputError&) {
      continue;  // The seed corpus is only an optimization.
    }
  }
}

}  // namespace gemmfuzz
