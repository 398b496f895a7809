#pragma once

#include <vector>

#include "model/layout.h"
#include "oracle/region_table.h"
#include "target/virtual_memory.h"

namespace gemmfuzz {

/// Returns the minimum buffer size, a multiple of `granule`, that holds an operand at its alignment.
std::int64_t block_bytes(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule);

/// Returns an operand's offset in a buffer of `block` bytes: as close to the guarded end as its alignment allows.
std::int64_t offset_in_block(const OperandLayout& layout, GuardPageSide guard, std::int64_t block);

/// Returns the ranges to map in a buffer of `block_bytes`. Large gaps between columns or batch elements are omitted.
std::vector<ByteRange> ranges_to_map(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule);

/// Returns whether `call` has `guard=none` and strides so small that a full margin is mapped around A, B and D.
bool has_full_margins(const Call& call);

/// Returns the total size of `ranges_to_map`.
std::int64_t mapped_bytes(const OperandLayout& layout, GuardPageSide guard, std::int64_t granule);

/// Returns whether `calls` map too much memory to run concurrently with another worker, if each may use `limit` bytes.
bool is_large(const TestCase& calls, std::int64_t limit);

BufferPlacement place(const OperandLayout& layout, GuardPageSide guard, const GuardedBuffer& block);

}  // namespace gemmfuzz
