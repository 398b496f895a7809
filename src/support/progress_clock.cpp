#include "support/progress_clock.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

#include "support/clock.h"
#include "support/procfs.h"

namespace gemmfuzz {
namespace {

double get_cpu_seconds(pid_t process_id) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process_id, &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

struct SchedulerState {
  bool are_all_asleep = true;
  double wait_seconds = 0;  ///< The total time that the threads have been runnable without a core.
};

SchedulerState read_scheduler_state(pid_t process_id) {
  SchedulerState state;
  std::error_code ignored;
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + std::to_string(process_id) + "/task", ignored)) {
    state.are_all_asleep &= proc_field(thread.path() / "status", "State").starts_with('S');
    double run_nanoseconds = 0;
    double wait_nanoseconds = 0;
    std::ifstream(thread.path() / "schedstat") >> run_nanoseconds >> wait_nanoseconds;
    state.wait_seconds += 1e-9 * wait_nanoseconds;
  }
  return state;
}

}  // namespace

ProgressClock::ProgressClock(pid_t process_id)
    : process_id_(process_id),
      start_time_(now()),
      last_time_(start_time_),
      last_cpu_seconds_(get_cpu_seconds(process_id)),
      last_wait_seconds_(read_scheduler_state(process_id).wait_seconds) {}

double ProgressClock::update() {
  // A longer interval means that this process did not run either, as in a suspended job or virtual machine.
  constexpr double kMaxIntervalSeconds = 0.2;
  const double time = now();
  const double cpu_seconds = get_cpu_seconds(process_id_);
  const double interval = std::min(time - std::exchange(last_time_, time), kMaxIntervalSeconds);
  const double cpu_interval = cpu_seconds - std::exchange(last_cpu_seconds_, cpu_seconds);
  const SchedulerState state = read_scheduler_state(process_id_);
  const bool is_contended =
      state.wait_seconds - std::exchange(last_wait_seconds_, state.wait_seconds) > cpu_interval / 4;
  return progress_seconds_ +=
         state.are_all_asleep ? interval : std::clamp(cpu_interval, 0.0, interval) / (is_contended ? 10 : 1);
}

}  // namespace gemmfuzz
