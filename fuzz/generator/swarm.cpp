#include "fuzz/generator/swarm.h"

#include <algorithm>

namespace gemmfuzz {
namespace {

/// Returns the mean probability, which is lowest for features that are slow or often unsupported.
double get_mean_probability(GeneratorFeature feature) {
  switch (feature) {
    case GeneratorFeature::scalars:
    case GeneratorFeature::padding: return 0.55;
    case GeneratorFeature::epilogue:
    case GeneratorFeature::out_of_place:
    case GeneratorFeature::candidates:
    case GeneratorFeature::fp8_scales: return 0.4;
    case GeneratorFeature::wide_range: return 0.3;
    case GeneratorFeature::row_major:
    case GeneratorFeature::threads:
    case GeneratorFeature::framework_arguments:
    case GeneratorFeature::math:
    case GeneratorFeature::workspace:
    case GeneratorFeature::misalignment: return 0.2;
    case GeneratorFeature::device_scalars:
    case GeneratorFeature::broadcast:
    case GeneratorFeature::random_algorithm:
    case GeneratorFeature::fewer_sms:
    case GeneratorFeature::row_order: return 0.12;
    case GeneratorFeature::emulation: return 0.15;
    case GeneratorFeature::one_sign:
    case GeneratorFeature::wide_index:
    case GeneratorFeature::gemm_algo:
    case GeneratorFeature::vectors: return 0.08;
    case GeneratorFeature::zeros:
    case GeneratorFeature::aliasing:
    case GeneratorFeature::degenerate:
    case GeneratorFeature::interleaving:
    case GeneratorFeature::pointer_arrays:
    case GeneratorFeature::special_values: return 0.04;
    case GeneratorFeature::overlap:
    case GeneratorFeature::streams:
    case GeneratorFeature::repeat:
    case GeneratorFeature::sequence: return 0.015;
    case GeneratorFeature::graph:
    case GeneratorFeature::count: break;
  }
  return 0.003;
}

}  // namespace

SwarmConfig::SwarmConfig(RandomSource rng) {
  for (std::size_t index = 0; index < probabilities_.size(); ++index) {
    probabilities_[index] = std::min(
        get_mean_probability(static_cast<GeneratorFeature>(index)) * rng.sample_one_of({0.0, 0.0, 1.0, 1.0, 3.0}),
        0.95);
  }
}

}  // namespace gemmfuzz
