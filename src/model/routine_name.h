#pragma once

#include <string>

#include "model/call.h"

namespace gemmfuzz {

/// Returns the cuBLAS symbol for `call`, such as cublasSgemm_v2_64.
std::string routine_name(const Call& call);
/// Returns the CBLAS function for one batch element of `call`, such as cblas_sgemm.
std::string cblas_name(const Call& call);

}  // namespace gemmfuzz
