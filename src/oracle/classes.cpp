#include "oracle/classes.h"

#include <algorithm>
#include <span>

#include "support/integer_math.h"

namespace gemmfuzz {

ClassMap make_identity_map(std::int64_t size) {
  ClassMap map;
  map.size = size;
  map.period = map.live = map.classes_per_block = static_cast<std::int32_t>(std::max<std::int64_t>(size, 1));
  return map;
}

ClassMap periodic_map(std::int64_t size, std::int32_t live, std::int32_t period, std::int32_t offset,
                      std::int64_t chosen) {
  return {size, {0, size - 1, chosen}, period, live, offset, live + (live < period ? 1 : 0) + ClassMap::kMostSingles,
          0};
}

ClassMap make_byte_map(const ClassMap& rows) {
  if (rows.is_identity()) return make_identity_map(ceil_div(rows.size, 8));
  ClassMap bytes = rows;
  bytes.size = ceil_div(rows.size, 8);
  for (std::int64_t& single : bytes.singles) single /= 8;
  if (bytes.block_shift > 0) bytes.block_shift -= 3;
  return bytes;
}

ClassMap make_block_map(std::int64_t blocks) {
  ClassMap map = make_identity_map(ClassMap::kBlockPeriod);
  map.size = blocks;
  return map;
}

std::vector<ClassPopulation> count_class_populations(const ClassMap& map) {
  std::vector<ClassPopulation> populations(static_cast<std::size_t>(map.class_count()));
  const auto add = [&](std::int64_t index, std::int64_t count) {
    ClassPopulation& population = populations[static_cast<std::size_t>(map.class_of(index))];
    population = {population.count + count, index};
  };
  const std::span singles(map.singles);
  const auto is_single = [&](std::int64_t index) { return std::ranges::contains(singles, index); };
  const std::int64_t cycle = get_cycle_length(map);
  const auto for_each_single = [&](auto visit) {
    for (auto single = singles.begin(); single != singles.end(); ++single) {
      if (*single >= 0 && std::find(singles.begin(), single, *single) == single) visit(*single);
    }
  };
  for (std::int64_t start = -map.offset; start < std::min(cycle, map.size); start += map.period) {
    for (std::int64_t first = std::max<std::int64_t>(start, 0); first < std::min({start + map.live, cycle, map.size});
         ++first) {
      std::int64_t count = ceil_div(map.size - first, cycle);
      for_each_single([&](std::int64_t single) { count -= single % cycle == first ? 1 : 0; });
      std::int64_t example = first;
      while (is_single(example)) example += cycle;
      if (count > 0) add(example, count);
    }
  }
  for_each_single([&](std::int64_t single) { add(single, 1); });
  return populations;
}

}  // namespace gemmfuzz
