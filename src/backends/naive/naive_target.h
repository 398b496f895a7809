#pragma once

#include "target/target.h"

namespace gemmfuzz {

/// Implements each operation as host loops, with cuBLAS's statuses. It shares no arithmetic, indexing or argument
/// checks with the oracle and the contract, so running one against the other tests both without a GPU.
std::unique_ptr<Target> open_naive();

/// Returns the error status for an invalid or unsupported `call`, and success for any other.
Status check_arguments(const Call& call);

}  // namespace gemmfuzz
