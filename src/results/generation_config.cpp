#include "results/generation_config.h"

#include <nlohmann/json.hpp>

namespace gemmfuzz {

void to_json(nlohmann::json& json, const GenerationConfig& config) {
  json = {{"seed", config.seed},           {"profile", config.profile}, {"only", config.only},
          {"is_guided", config.is_guided}, {"shard", config.shard},     {"shards", config.shards}};
}

void from_json(const nlohmann::json& json, GenerationConfig& config) {
  config = {json.at("seed"),      json.at("profile"), json.at("only"),
            json.at("is_guided"), json.at("shard"),   json.at("shards")};
}

}  // namespace gemmfuzz
