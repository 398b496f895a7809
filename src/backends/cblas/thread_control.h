#pragma once

#include <algorithm>
#include <functional>
#include <shared_mutex>

#include "backends/host/host_target.h"
#include "support/shared_library.h"

namespace gemmfuzz {

/// Sets the thread count of OpenBLAS, BLIS or MKL for each call. Any other library keeps its own setting.
///
/// The setting can be process-wide, so single-threaded calls run concurrently and every other call runs exclusively.
class ThreadControl {
 public:
  explicit ThreadControl(const SharedLibrary& library);

  /// Runs `work` while the library uses `thread_count` threads, which may be kDefaultThreadCount.
  /// The count is limited to the usable cores, since threads that spin at a barrier can stall for minutes without one.
  void run_with_threads(std::int64_t thread_count, const std::function<void()>& work);

 private:
  void set_thread_count(std::int64_t thread_count);

  void* setter_ = nullptr;
  std::int64_t default_thread_count_ = 1;
  std::int64_t max_thread_count_ = std::max(count_usable_cores(), 2);
  std::int64_t current_thread_count_ = 0;
  std::shared_mutex mutex_;
};

}  // namespace gemmfuzz
