#pragma once

#include <cublas_v2.h>

#include "backends/cublas/arguments.h"

namespace gemmfuzz {

/// Calls the function that `routine_name(call)` names, with its own list of arguments.
Status call_routine(void* routine, cublasHandle_t handle, const Call& call, const PointerArguments& arguments);

}  // namespace gemmfuzz
