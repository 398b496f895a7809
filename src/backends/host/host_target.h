#pragma once

#include <functional>

#include "target/target.h"

namespace gemmfuzz {

/// Returns the number of cores in this process's affinity mask.
int count_usable_cores();

/// A target whose operands are in host memory. `issue` must be safe to call from several threads.
std::unique_ptr<Target> open_host_target(TargetInfo target_info,
                                         std::function<CallResult(const Call&, const OperandPointers&)> issue);

/// Calls `multiply(group's call, batch index, pointers)` for each batch element of each group, with its A, B, C and D.
void for_each_batch_element(const Call& call, const OperandPointers& pointers,
                            const std::function<void(const Call&, std::int64_t, const OperandPointers&)>& multiply);

}  // namespace gemmfuzz
