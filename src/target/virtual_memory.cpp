#include "target/virtual_memory.h"

#include <algorithm>
#include <array>

#include "support/integer_math.h"

namespace gemmfuzz {

GuardedBuffer::GuardedBuffer(VirtualMemory& memory, std::int64_t bytes, std::int64_t guard_bytes)
    : memory_(&memory),
      bytes_(bytes),
      guard_bytes_(guard_bytes),
      reservation_(memory.reserve(bytes + 2 * guard_bytes)) {}

// Delegating makes the destructor run if a range cannot be mapped.
GuardedBuffer::GuardedBuffer(VirtualMemory& memory, std::int64_t bytes, std::int64_t guard_bytes,
                             std::span<const ByteRange> mapped)
    : GuardedBuffer(memory, bytes, guard_bytes) {
  for (const ByteRange& range : mapped) {
    memory.map(begin() + range.start, range.end - range.start);
    mapped_.push_back(range);
  }
}

// The guard region is large so that an overrun by whole columns cannot skip it.
GuardedBuffer::GuardedBuffer(VirtualMemory& memory, std::int64_t bytes)
    : GuardedBuffer(memory, bytes, std::max(bytes, 64 * kMiB), std::array{ByteRange{0, bytes}}) {}

GuardedBuffer::~GuardedBuffer() {
  for (const ByteRange& range : mapped_) memory_->unmap(begin() + range.start, range.end - range.start);
  memory_->release(reservation_, bytes_ + 2 * guard_bytes_);
}

}  // namespace gemmfuzz
