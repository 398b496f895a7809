#pragma once

#include <string>
#include <vector>

#include "model/target_info.h"
#include "results/benchmark_case.h"
#include "support/files.h"

namespace gemmfuzz {

struct ShapeRegime {
  std::string name, about;
  std::vector<BenchmarkCase> cases;
};

/// Reads the regimes in `path`, each with only the cases that `target` supports. Throws InputError.
std::vector<ShapeRegime> read_regimes(const fs::path& path, const std::string& target);

}  // namespace gemmfuzz
