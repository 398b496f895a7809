#pragma once

#include <span>

#include "checker/call_execution.h"
#include "model/verdict.h"

namespace gemmfuzz {

/// The verification results of a batch of executions, with the context and regions that they refer to.
struct VerificationContext {
  ExecutionContext* context;
  const RegionTable* table;
  std::span<const VerificationResult> verification_results;
};

/// The first mismatching component of a region, copied to the host.
struct Sample {
  std::array<std::int64_t, 3> position{};  ///< Index along each axis of the region.
  std::byte* address = nullptr;
  std::int32_t entry = 0;
  std::int64_t component = 0;
  std::uint64_t bits = 0;
};

Sample read_mismatch_sample(const VerificationContext& verification, std::size_t index);

// These functions record in `verdict` how and where operand `index` differs from its expectation.
void describe_wrong_values(Verdict& verdict, const CallExecution& execution, std::size_t index,
                           const VerificationContext& verification);
void describe_stray_write(Verdict& verdict, const CallExecution& execution, std::size_t index, std::size_t region_index,
                          const VerificationContext& verification);

}  // namespace gemmfuzz
