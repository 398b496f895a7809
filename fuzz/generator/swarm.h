#pragma once

#include <array>

#include "fuzz/generator/random_source.h"

namespace gemmfuzz {

enum class GeneratorFeature : std::uint8_t {
  degenerate,
  scalars,
  device_scalars,
  padding,
  broadcast,
  interleaving,
  overlap,
  misalignment,
  wide_index,
  math,
  emulation,
  workspace,
  fewer_sms,
  gemm_algo,
  candidates,
  random_algorithm,
  epilogue,
  row_order,
  out_of_place,
  vectors,
  pointer_arrays,
  fp8_scales,
  special_values,
  streams,
  graph,
  repeat,
  sequence,
  wide_range,
  zeros,
  one_sign,
  aliasing,
  row_major,
  threads,
  framework_arguments,
  count,
};

/// The probability of each feature during one swarm interval. Some are disabled and some are frequent, since a feature
/// that is always enabled can hide a bug, and one that is always rare is seldom combined with another.
class SwarmConfig {
 public:
  explicit SwarmConfig(RandomSource rng);
  [[nodiscard]] double get_probability(GeneratorFeature feature) const {
    return probabilities_[static_cast<std::size_t>(feature)];
  }

 private:
  std::array<double, static_cast<std::size_t>(GeneratorFeature::count)> probabilities_{};
};

}  // namespace gemmfuzz
