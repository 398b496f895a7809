#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <limits>
#include <string>

#include "results/profile.h"

namespace gemmfuzz {

inline constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

inline constexpr std::int64_t kMaxShardCount = 100'000;

/// Selects the cases that a campaign generates. In an unguided campaign these fields alone determine case i.
struct GenerationConfig {
  std::uint64_t seed = 0;
  std::string profile = "default";
  std::string only;
  bool is_guided = true;
  std::int64_t shard = 0, shards = 1;

  /// Returns the campaign-wide index of this shard's case at `shard_case_index`.
  [[nodiscard]] std::int64_t get_case_index(std::int64_t shard_case_index) const {
    return shard_case_index * shards + shard;
  }
  bool operator==(const GenerationConfig&) const = default;
};

/// Reports store this JSON form.
void to_json(nlohmann::json& json, const GenerationConfig& config);
void from_json(const nlohmann::json& json, GenerationConfig& config);

/// A campaign ends when it reaches any of these limits.
struct CampaignLimits {
  double seconds = std::numeric_limits<double>::infinity();
  std::int64_t cases = kNoLimit;      ///< Checked cases.
  std::int64_t positions = kNoLimit;  ///< Generated cases, checked or not.
  std::int64_t findings = kNoLimit;   ///< New findings.
};

}  // namespace gemmfuzz
