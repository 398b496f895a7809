#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "model/layout.h"
#include "target/virtual_memory.h"

namespace gemmfuzz {

struct MemoryRequest {
  struct Buffer {
    OperandLayout layout;
    GuardPageSide guard;
  };
  std::vector<Buffer> buffers;
  /// Runs with no other thread active, in exact-size blocks with 2^32 unmapped elements on each side.
  bool is_alone = false;
  bool is_exclusive = false;  ///< Runs with no other thread active, in reusable blocks.
};

/// Guarded blocks for all the threads of a worker, within one limit. Mapping is slow, so blocks are kept for reuse.
class MemoryPool {
 public:
  /// The blocks of one request, in its order.
  class Lease {
   public:
    Lease(MemoryPool& pool, const MemoryRequest& request);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();
    [[nodiscard]] const GuardedBuffer& block(std::size_t index) const { return *blocks_[index]; }

   private:
    friend MemoryPool;
    MemoryPool* pool_;
    std::int64_t bytes_;
    bool is_alone_;
    std::vector<std::unique_ptr<GuardedBuffer>> blocks_;
  };

  MemoryPool(VirtualMemory& pages, std::int64_t limit) : pages_(&pages), limit_(limit) {}

  [[nodiscard]] std::int64_t limit() const { return limit_; }
  [[nodiscard]] std::int64_t bytes_for(const MemoryRequest& request) const;

  /// Blocks until `request` can be served, in FIFO order. It must be within the limit. Throws OutOfMemory.
  std::unique_ptr<Lease> acquire(const MemoryRequest& request);

  /// Frees idle blocks, largest first, until at most `bytes` of them are left.
  void trim(std::int64_t bytes);

 private:
  [[nodiscard]] std::int64_t reusable_bytes(const MemoryRequest::Buffer& buffer) const;
  std::unique_ptr<GuardedBuffer> make_block(const MemoryRequest::Buffer& buffer, bool is_alone);

  VirtualMemory* pages_;
  std::int64_t limit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::int64_t, std::vector<std::unique_ptr<GuardedBuffer>>, std::greater<>> idle_;
  std::int64_t idle_bytes_ = 0, leased_bytes_ = 0;
  std::int64_t next_ticket_ = 0, serving_ = 0;
  bool is_held_exclusively_ = false;
};

}  // namespace gemmfuzz
