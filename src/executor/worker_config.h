#pragma once

#include <cstdint>
#include <string>

#include "support/integer_math.h"
#include "target/target_config.h"

namespace gemmfuzz {

/// The configuration shared by all workers of a command.
struct WorkerConfig {
  TargetConfig target;
  std::int64_t memory = 0;                 ///< Operand bytes; 0 selects a fraction of the free memory.
  double timeout = 0;                      ///< Seconds for the smallest call; 0 selects the target's default.
  std::int64_t host_memory = 3584 * kMiB;  ///< Total for a campaign's workers, excluding operands.
  bool is_dense = false;
  std::string program = "/proc/self/exe";
};

/// The descriptors that a worker inherits.
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kRecordTableDescriptor = 4;
inline constexpr int kExtraDescriptor = 5;

}  // namespace gemmfuzz
