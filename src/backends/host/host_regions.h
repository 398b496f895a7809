#pragma once

#include "oracle/buffer_region.h"

namespace gemmfuzz {

// These apply `fill` and `verify` to a whole region. An operand's classes repeat, so they run on each pattern only,
// and its repeats are copied from it or compared with it, at memory bandwidth.
void fill_on_host(const BufferRegion& region, LookupTables tables);
VerificationResult verify_on_host(const BufferRegion& region, LookupTables tables);

}  // namespace gemmfuzz
