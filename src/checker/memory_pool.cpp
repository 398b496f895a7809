#include "checker/memory_pool.h"

#include <bit>

#include "support/integer_math.h"
#include "target/buffer_placement.h"

namespace gemmfuzz {

MemoryPool::Lease::Lease(MemoryPool& pool, const MemoryRequest& request)
    : pool_(&pool), bytes_(pool.bytes_for(request)), is_alone_(request.is_alone) {
  const bool is_exclusive = request.is_alone || request.is_exclusive;
  std::unique_lock lock(pool.mutex_);
  // Requests are served in FIFO order, so that small ones cannot starve a large one.
  const std::int64_t ticket = pool.next_ticket_++;
  pool.changed_.wait(lock, [&] {
    return pool.serving_ == ticket && !pool.is_held_exclusively_ &&
           (is_exclusive ? pool.leased_bytes_ == 0 : pool.leased_bytes_ + bytes_ <= pool.limit_);
  });
  ++pool.serving_;
  pool.leased_bytes_ += bytes_;
  pool.is_held_exclusively_ = is_exclusive;
  pool.changed_.notify_all();
}

MemoryPool::Lease::~Lease() {
  if (is_alone_) blocks_.clear();
  const std::scoped_lock lock(pool_->mutex_);
  for (std::unique_ptr<GuardedBuffer>& block : blocks_) {
    if (!block) continue;
    pool_->idle_bytes_ += block->size();
    pool_->idle_[block->size()].push_back(std::move(block));
  }
  pool_->leased_bytes_ -= bytes_;
  pool_->is_held_exclusively_ = false;
  pool_->changed_.notify_all();
}

std::int64_t MemoryPool::reusable_bytes(const MemoryRequest::Buffer& buffer) const {
  return static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(block_bytes(buffer.layout, buffer.guard, pages_->granule()))));
}

std::int64_t MemoryPool::bytes_for(const MemoryRequest& request) const {
  std::int64_t bytes = 0;
  for (const auto& [layout, guard] : request.buffers) {
    bytes += request.is_alone ? mapped_bytes(layout, guard, pages_->granule()) : reusable_bytes({layout, guard});
    bytes = std::min(bytes, kSaturationLimit);
  }
  return bytes;
}

std::unique_ptr<GuardedBuffer> MemoryPool::make_block(const MemoryRequest::Buffer& buffer, bool is_alone) {
  if (!is_alone) return std::make_unique<GuardedBuffer>(*pages_, reusable_bytes(buffer));
  return std::make_unique<GuardedBuffer>(*pages_, block_bytes(buffer.layout, buffer.guard, pages_->granule()),
                                         4 * kGiB * get_size(buffer.layout.type),
                                         ranges_to_map(buffer.layout, buffer.guard, pages_->granule()));
}

std::unique_ptr<MemoryPool::Lease> MemoryPool::acquire(const MemoryRequest& request) {
  auto lease = std::make_unique<Lease>(*this, request);
  lease->blocks_.resize(request.buffers.size());
  std::unique_lock lock(mutex_);
  for (std::size_t index = 0; index < request.buffers.size() && !request.is_alone; ++index) {
    auto& idle = idle_[reusable_bytes(request.buffers[index])];
    if (idle.empty()) continue;
    idle_bytes_ -= idle.back()->size();
    lease->blocks_[index] = std::move(idle.back());
    idle.pop_back();
  }
  const std::int64_t available_bytes = limit_ - leased_bytes_;
  const bool is_over = idle_bytes_ > available_bytes;
  lock.unlock();
  if (is_over) trim(available_bytes);
  for (std::size_t index = 0; index < request.buffers.size(); ++index) {
    if (lease->blocks_[index]) continue;
    try {
      lease->blocks_[index] = make_block(request.buffers[index], request.is_alone);
    } catch (const OutOfMemory&) {
      trim(0);
      lease->blocks_[index] = make_block(request.buffers[index], request.is_alone);
    }
  }
  return lease;
}

void MemoryPool::trim(std::int64_t bytes) {
  std::vector<std::unique_ptr<GuardedBuffer>> freed;  // Declared first, so that they are unmapped outside the lock.
  const std::scoped_lock lock(mutex_);
  for (auto& [size, blocks] : idle_) {
    for (; !blocks.empty() && idle_bytes_ > bytes; blocks.pop_back()) {
      idle_bytes_ -= size;
      freed.push_back(std::move(blocks.back()));
    }
  }
}

}  // namespace gemmfuzz
