#include "backends/cblas/thread_control.h"

#include <algorithm>
#include <mutex>

#include "model/call.h"

namespace gemmfuzz {
namespace {

/// The count that this thread set last. OpenMP builds keep the setting for each calling thread.
thread_local std::int64_t local_thread_count = 0;

}  // namespace

ThreadControl::ThreadControl(const SharedLibrary& library) {
  for (const auto& [setter, getter] : {std::pair{"openblas_set_num_threads", "openblas_get_num_threads"},
                                       {"bli_thread_set_num_threads", "bli_thread_get_num_threads"},
                                       {"MKL_Set_Num_Threads", "MKL_Get_Max_Threads"}}) {
    if (library.find(setter) == nullptr || library.find(getter) == nullptr) continue;
    setter_ = library.find(setter);
    // BLIS gives -1 when no variable sets the count.
    default_thread_count_ = std::max(call_symbol<int>(library.find(getter)), 1);
  }
}

void ThreadControl::set_thread_count(std::int64_t thread_count) {
  if (current_thread_count_ == thread_count && local_thread_count == thread_count) return;
  // BLIS takes a 64-bit integer. The others read the low half of the same register.
  call_symbol<void>(setter_, thread_count);
  current_thread_count_ = local_thread_count = thread_count;
}

void ThreadControl::run_with_threads(std::int64_t thread_count, const std::function<void()>& work) {
  if (setter_ == nullptr) return work();
  thread_count =
      thread_count == kDefaultThreadCount ? default_thread_count_ : std::min(thread_count, max_thread_count_);
  if (thread_count > 1) {
    const std::scoped_lock lock(mutex_);
    set_thread_count(thread_count);
    return work();
  }
  for (;;) {
    if (const std::shared_lock lock(mutex_); current_thread_count_ == 1 && local_thread_count == 1) return work();
    const std::scoped_lock lock(mutex_);
    set_thread_count(1);
  }
}

}  // namespace gemmfuzz
