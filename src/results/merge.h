#pragma once

#include <vector>

#include "results/run_result.h"

namespace gemmfuzz {

struct ShardResult {
  std::string name;
  RunResult result;
};

/// Merges the `shards` of one campaign into one result, in which a missing shard is an environment error. Throws
/// InputError if they belong to different campaigns.
RunResult merge_shards(const std::vector<ShardResult>& shards);

}  // namespace gemmfuzz
