#pragma once

// Limits the device memory that cuBLAS allocates for fixed-point FP64 emulation, because a large batch can request 100
// GiB and GPUs are shared.

#include "model/call.h"
#include "model/target_info.h"
#include "support/integer_math.h"

namespace gemmfuzz {

inline constexpr std::int64_t kMaxEmulationWorkspaceBytes = 4 * kGiB;

/// Returns the limit for one process on a GPU that has `free_bytes` available.
std::int64_t get_emulation_workspace_limit(std::int64_t free_bytes);

/// Returns an upper bound on the bytes that `call` allocates from a pool whose size gemmfuzz cannot limit.
///
/// Before 13.8.0, cuBLAS allocates from the device's current pool and multiplies natively when that is exhausted, so
/// the result is 0. Later versions create their own pool.
std::int64_t bound_unlimited_emulation_bytes(const Call& call, const TargetInfo& target_info);

}  // namespace gemmfuzz
