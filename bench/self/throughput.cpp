#include "bench/self/throughput.h"

namespace gemmfuzz {

GEMMFUZZ_JSON(Throughput, seconds, calls, multiply_add_count, mismatch_count)
GEMMFUZZ_JSON(FillVerifyTiming, fill_seconds, verify_seconds, bytes)

}  // namespace gemmfuzz
