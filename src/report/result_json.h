#pragma once

#include "executor/json.h"
#include "results/run_result.h"

namespace gemmfuzz {

/// docs/formats.md lists the members.
Json result_to_json(const RunResult& result);

/// Restores all members except the kernel hashes, of which the JSON has only the count. Throws InputError or a JSON
/// exception.
RunResult result_from_json(const Json& json);

/// Serializes `json` with indentation. Invalid UTF-8 is replaced, since a path may contain any bytes.
std::string print(const Json& json);

}  // namespace gemmfuzz
