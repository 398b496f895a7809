#include "fuzz/generator/distributions.h"

#include <rapidcheck.h>

#include <cmath>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

// Each thread has its own generators, since they share a reference count.

const rc::Gen<std::int64_t>& get_boundary_offsets() {
  thread_local const auto generator = rc::gen::weightedElement<std::int64_t>(
      {{8, 0}, {4, 1}, {3, -1}, {1, 2}, {1, -2}, {1, 3}, {1, 4}, {1, 8}, {1, -8}});
  return generator;
}

const rc::Gen<std::int64_t>& get_tile_sizes() {
  thread_local const auto generator =
      rc::gen::weightedElement<std::int64_t>({{1, 2}, {2, 4}, {4, 8}, {4, 16}, {2, 32}, {2, 64}, {2, 128}, {1, 256}});
  return generator;
}

const rc::Gen<double>& get_simple_scalars() {
  thread_local const auto generator =
      rc::gen::weightedElement<double>({{4, 0.0}, {5, 1.0}, {2, -1.0}, {2, 2.0}, {1, -2.0}, {1, 0.5}, {1, 3.0}});
  return generator;
}

/// Every octave is equally likely.
std::int64_t sample_log_uniform(RandomSource& rng, std::int64_t low, std::int64_t high) {
  const std::int64_t octave =
      1LL << rng.sample_between(bit_count(low) - 1, std::max(bit_count(high - 1), bit_count(low)) - 1);
  return rng.sample_between(std::max(octave, low), std::min(2 * octave, high));
}

}  // namespace

std::int64_t sample_size(RandomSource& rng, std::int64_t max_size) {
  if (max_size <= 1) return 1;
  // Takes the larger of two samples; otherwise half of all sizes would be smaller than any tile.
  const std::int64_t scale = std::max({sample_log_uniform(rng, 1, max_size), sample_log_uniform(rng, 1, max_size)});
  std::int64_t size = scale;
  switch (rng.sample_between(0, 9)) {
    case 0: size = 1; break;
    case 1: size = rng.sample_between(1, 4); break;
    case 2:
    case 3: size = (1LL << bit_count(scale - 1)) + rng(get_boundary_offsets()); break;
    case 4:
    case 5:
    case 6:
      size = round_up(scale, rng(get_tile_sizes()));
      if (rng.sample_bool(0.5)) size += rng(get_boundary_offsets());
      break;
    default: break;
  }
  return size >= 1 && size <= max_size ? size : scale;
}

std::int64_t sample_large_size(RandomSource& rng, std::int64_t max_size) {
  constexpr std::int64_t kMinSize = 1 << 16;
  const std::int64_t scale = sample_log_uniform(rng, kMinSize, std::max(max_size, kMinSize + 1));
  const std::int64_t blocks = 1LL << std::max<std::int64_t>(bit_count(scale - 1) - rng.sample_between(16, 17), 0);
  switch (rng.sample_between(0, 3)) {
    case 0: return kMinSize * blocks + rng(get_boundary_offsets());
    case 1: return (kMinSize - 1) * blocks + rng(get_boundary_offsets());  // A grid holds 65535 blocks along y and z.
    case 2: return round_up(scale, rng(get_tile_sizes()));
    default: return scale;
  }
}

double sample_scalar(RandomSource& rng, bool allows_full_mantissa) {
  return allows_full_mantissa && rng.sample_bool(0.5) ? static_cast<double>(rng.sample_between(-2000, 2000)) / 1000
                                                      : rng(get_simple_scalars());
}

}  // namespace gemmfuzz
