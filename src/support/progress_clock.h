#pragma once

#include <sys/types.h>

namespace gemmfuzz {

/// Measures the time in which a process could make progress, which on a busy machine is less than the elapsed time.
///
/// While every thread sleeps, elapsed time counts. While any thread is runnable, stopped or waiting for a page, only
/// the process's CPU time counts, and only a tenth of that if its threads also wait for a core, since they may spin for
/// one that does not run.
class ProgressClock {
 public:
  explicit ProgressClock(pid_t process_id);

  /// Adds the time since the previous call, and returns the total in seconds. Call it every few milliseconds.
  double update();
  [[nodiscard]] double get_elapsed_seconds() const { return last_time_ - start_time_; }

 private:
  pid_t process_id_;
  double start_time_, last_time_, last_cpu_seconds_, last_wait_seconds_;
  double progress_seconds_ = 0;
};

}  // namespace gemmfuzz
