#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace gemmfuzz {

/// A child process that the destructor kills.
class ChildProcess {
 public:
  /// Runs `program worker ROLE` with `descriptors` as file descriptors 3, 4 and so on, and discards its output.
  ChildProcess(const std::string& program, const std::string& role, std::span<const int> descriptors);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits up to `seconds`. Returns the wait status, or nullopt if the process is still running.
  std::optional<int> wait(double seconds);

  /// Returns the proportional set size (PSS) in bytes, or 0 once the process has been reaped.
  [[nodiscard]] std::int64_t host_bytes() const;

  [[nodiscard]] pid_t get_id() const { return id_; }
  /// Does not wait for the process to exit.
  void send_sigkill();
  /// Sends SIGKILL and waits. Returns false if the process does not exit, which means that it is blocked in a driver.
  bool kill();

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
  bool was_killed_ = false;
};

}  // namespace gemmfuzz
