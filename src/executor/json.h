#pragma once

// JSON serialization of the values in IPC messages and reports.

#include <nlohmann/json.hpp>

#include "checker/case_timer.h"
#include "executor/message_channel.h"
#include "executor/worker_config.h"
#include "model/target_info.h"
#include "model/verdict.h"

namespace gemmfuzz {

void to_json(Json& json, const VerdictKind& kind);
void from_json(const Json& json, VerdictKind& kind);
void to_json(Json& json, const Verdict& verdict);
void from_json(const Json& json, Verdict& verdict);
void to_json(Json& json, const TimingResult& timing);
void from_json(const Json& json, TimingResult& timing);
void to_json(Json& json, const TargetInfo& target_info);
void from_json(const Json& json, TargetInfo& target_info);
void to_json(Json& json, const WorkerConfig& config);
void from_json(const Json& json, WorkerConfig& config);

}  // namespace gemmfuzz

/// Defines both conversions from one list of members.
#define GEMMFUZZ_JSON(Type, ...)                                                                         \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                             \
  }                                                                                                      \
  void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) { /* NOLINT(*-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                           \
  }
