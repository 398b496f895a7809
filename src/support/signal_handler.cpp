#include "support/signal_handler.h"

#include <atomic>
#include <csignal>

#include "support/clock.h"

namespace gemmfuzz {
namespace {

std::atomic<double> first_signal_time = 0;

void on_signal(int number) {
  // `timeout` and job schedulers send one request twice: to the process and to its group.
  constexpr double kDuplicateSignalSeconds = 1;
  if (first_signal_time == 0) first_signal_time = now();
  if (now() - first_signal_time < kDuplicateSignalSeconds) return;
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) (void)std::signal(number, on_signal);
}

bool is_interrupted() { return first_signal_time != 0; }

}  // namespace gemmfuzz
