#include "support/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>
#include <vector>

#include "support/clock.h"
#include "support/file_descriptor.h"
#include "support/procfs.h"

namespace gemmfuzz {

ChildProcess::ChildProcess(const std::string& program, const std::string& role, std::span<const int> descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // The descriptors are first duplicated to 16 and above, since a source may be another's destination.
  std::vector<FileDescriptor> sources;
  int destination = STDERR_FILENO;
  for (const int descriptor : descriptors) {
    sources.emplace_back(checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 16), "passing a descriptor"));
    posix_spawn_file_actions_adddup2(&actions, sources.back().number(), ++destination);
  }
  // cuBLAS prints its argument errors on standard output.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  std::array<std::string, 3> argument_strings = {"gemmfuzz", "worker", role};
  std::array<char*, 4> arguments = {argument_strings[0].data(), argument_strings[1].data(), argument_strings[2].data(),
                                    nullptr};
  const int error = posix_spawn(&id_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting a worker");
}

ChildProcess::~ChildProcess() {
  try {
    kill();
  } catch (const std::exception& error) {
    // log_message can throw.
    for (const char* text : {"gemmfuzz: ", error.what(), "\n"}) (void)std::fputs(text, stderr);
  }
}

std::optional<int> ChildProcess::wait(double seconds) {
  for (const double deadline = now() + seconds; !status_; std::this_thread::sleep_for(std::chrono::microseconds(500))) {
    int status = 0;
    if (checked(waitpid(id_, &status, WNOHANG), "waiting for a worker") != 0) return status_ = status;
    if (now() >= deadline) break;
  }
  return status_;
}

std::int64_t ChildProcess::host_bytes() const {
  return status_ ? 0 : proc_bytes("/proc/" + std::to_string(id_) + "/smaps_rollup", "Pss:");
}

void ChildProcess::send_sigkill() {
  if (!status_) ::kill(id_, SIGKILL);
}

bool ChildProcess::kill() {
  constexpr double kKillTimeoutSeconds = 60;
  send_sigkill();
  return wait(std::exchange(was_killed_, true) ? 0 : kKillTimeoutSeconds).has_value();
}

}  // namespace gemmfuzz
