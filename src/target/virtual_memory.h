#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace gemmfuzz {

/// An allocation failed. It is an environment error, never a library bug.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Virtual memory of the host or a GPU. Sizes and addresses are multiples of `granule()`.
class VirtualMemory {
 public:
  VirtualMemory() = default;
  VirtualMemory(const VirtualMemory&) = delete;
  VirtualMemory& operator=(const VirtualMemory&) = delete;
  virtual ~VirtualMemory() = default;

  [[nodiscard]] virtual std::int64_t granule() const = 0;
  /// `reserve` and `map` throw OutOfMemory.
  virtual std::byte* reserve(std::int64_t bytes) = 0;
  virtual void map(std::byte* start, std::int64_t bytes) = 0;
  virtual void unmap(std::byte* start, std::int64_t bytes) noexcept = 0;
  virtual void release(std::byte* start, std::int64_t bytes) noexcept = 0;
};

struct ByteRange {
  std::int64_t start, end;
};

/// An address range with an unmapped guard region on each side. Only the `mapped` ranges are accessible.
class GuardedBuffer {
 public:
  GuardedBuffer(VirtualMemory& memory, std::int64_t bytes, std::int64_t guard_bytes, std::span<const ByteRange> mapped);
  GuardedBuffer(VirtualMemory& memory, std::int64_t bytes);
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  [[nodiscard]] std::byte* begin() const { return reservation_ + guard_bytes_; }
  [[nodiscard]] std::byte* end() const { return begin() + bytes_; }
  [[nodiscard]] std::int64_t size() const { return bytes_; }

 private:
  GuardedBuffer(VirtualMemory& memory, std::int64_t bytes, std::int64_t guard_bytes);

  VirtualMemory* memory_;
  std::int64_t bytes_, guard_bytes_;
  std::byte* reservation_;
  std::vector<ByteRange> mapped_;
};

}  // namespace gemmfuzz
