#pragma once

#include <span>

#include "model/call.h"
#include "model/target_info.h"

namespace gemmfuzz {

/// Returns the default timeout of the smallest call. On a GPU it includes loading a kernel on first use.
double default_base_seconds(const TargetInfo& target_info);

/// Returns the time that `cases` add to the base timeout. The rates are those of the slowest kernels, so that a slow
/// call is not reported as a hang.
double seconds_for_work(std::span<const TestCase> cases, const TargetInfo& target_info);

}  // namespace gemmfuzz
