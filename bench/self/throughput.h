#pragma once

#include <cstdint>

#include "executor/json.h"

namespace gemmfuzz {

/// The number of calls completed and the time that they took.
struct Throughput {
  double seconds = 0;
  std::int64_t calls = 0;
  double multiply_add_count = 0;    ///< Multiply-adds.
  std::int64_t mismatch_count = 0;  ///< Calls whose result was outside the tolerance.
};

/// The time of one fill and one verification of a case's operands.
struct FillVerifyTiming {
  double fill_seconds = 0, verify_seconds = 0;
  double bytes = 0;  ///< Bytes that each of the two passes accesses.
};

void to_json(Json& json, const Throughput& throughput);
void from_json(const Json& json, Throughput& throughput);
void to_json(Json& json, const FillVerifyTiming& timing);
void from_json(const Json& json, FillVerifyTiming& timing);

}  // namespace gemmfuzz
