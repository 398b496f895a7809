#pragma once

#include <vector>

#include "oracle/class_map.h"

namespace gemmfuzz {

/// One class for each index.
ClassMap make_identity_map(std::int64_t size);

/// Returns a map with `live` nonzero classes per `period`. The first, last and `chosen` indices are singletons.
ClassMap periodic_map(std::int64_t size, std::int32_t live, std::int32_t period, std::int32_t offset,
                      std::int64_t chosen);

/// Returns the map of a bit mask's bytes: two bytes share a class when their eight rows do.
ClassMap make_byte_map(const ClassMap& rows);

/// Returns the map of a dimension's scale blocks.
ClassMap make_block_map(std::int64_t blocks);

/// Returns the number of indices after which the classes repeat, ignoring singletons.
inline std::int64_t get_cycle_length(const ClassMap& map) {
  return std::int64_t{map.period} * (map.block_shift == 0 ? 1 : ClassMap::kBlockPeriod << map.block_shift);
}

struct ClassPopulation {
  std::int64_t count = 0;
  std::int64_t example = -1;
};

/// Returns the population of each class. The zero class counts as empty, since it adds nothing to a sum.
std::vector<ClassPopulation> count_class_populations(const ClassMap& map);

}  // namespace gemmfuzz
