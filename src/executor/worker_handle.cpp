#include "executor/worker_handle.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "executor/json.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/ranges.h"
#include "support/signal_handler.h"

namespace gemmfuzz {
namespace {

std::array<FileDescriptor, 2> make_socket_pair() {
  std::array<int, 2> descriptors{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, descriptors.data()), "connecting to a worker");
  return {FileDescriptor(descriptors[0]), FileDescriptor(descriptors[1])};
}

}  // namespace

WorkerHandle::WorkerHandle(const WorkerConfig& config, const std::string& role, int extra_descriptor)
    : WorkerHandle(config, role, extra_descriptor, make_socket_pair()) {}

WorkerHandle::WorkerHandle(const WorkerConfig& config, const std::string& role, int extra_descriptor,
                           std::array<FileDescriptor, 2> sockets)
    : process_(config.program, role,
               std::array{sockets[1].number(), records_.descriptor(),
                          extra_descriptor < 0 ? records_.descriptor() : extra_descriptor}),
      channel_(std::move(sockets[0])),
      is_fuzzing_(role == "fuzz") {
  channel_.send(config);
}

const TargetInfo& WorkerHandle::target_info() {
  constexpr double kStartTimeoutSeconds = 120;
  for (const double deadline = now() + kStartTimeoutSeconds; !target_info_;) {
    if (const std::optional<Json> message = receive(0.1)) {
      target_info_ = message->at("facts").get<TargetInfo>();
      memory_ = message->at("memory");
    } else if (exit_verdict_) {
      throw EnvironmentError("the target could not be opened: " + exit_verdict_->detail);
    } else if (is_interrupted()) {
      throw Interrupted();
    } else if (now() > deadline) {
      throw EnvironmentError("opening the target timed out after 120 seconds");
    }
  }
  return *target_info_;
}

void WorkerHandle::kill_and_wait() {
  if (!process_.kill()) throw EnvironmentError("the GPU has stopped answering: a worker cannot be killed");
}

void WorkerHandle::terminate_with_verdict(Verdict verdict) {
  send_sigkill();
  if (verdict.kind == VerdictKind::hang) kill_and_wait();
  verdict.expected = "a return";
  verdict.actual = verdict.detail;
  exit_verdict_ = std::move(verdict);
}

Verdict WorkerHandle::classify_exit_status(int status) const {
  if (!WIFSIGNALED(status)) {
    return {.kind = VerdictKind::crash,
            .detail = fmt::format("the library ended the process with status {}", WEXITSTATUS(status)),
            .cause = {fmt::format("exit_{}", WEXITSTATUS(status))}};
  }
  // SIGKILL comes from an operator or the kernel's OOM killer, never from the library.
  if (WTERMSIG(status) == SIGKILL) return skipped_verdict("the worker received SIGKILL, possibly from the OOM killer");
  std::vector<OperandRange> operands;
  for (const ThreadRecord& thread : records_->active()) {
    if (thread.deadline != 0)
      append_all(operands, std::span(thread.operands).first(std::min(thread.operand_count, thread.operands.size())));
  }
  return make_crash_verdict(WTERMSIG(status), records_->crash, operands);
}

/// A call past its deadline gets a grace period, measured by a ProgressClock, so that a busy machine cannot cause a
/// hang. A fuzzing thread may have waited behind others, and its hang may not repeat, so its grace period is longer.
void WorkerHandle::check_deadlines() {
  constexpr double kMinFuzzingGraceSeconds = 4;
  constexpr double kMaxStarvedSeconds = 60;
  const double time = now();
  double timeout_seconds = 0;
  bool is_past_deadline = false;
  for (const ThreadRecord& thread : records_->active()) {
    is_past_deadline |= thread.is_past_deadline(time);
    // If the library serializes calls, a thread past its deadline waits for the longest call in progress.
    if (thread.deadline != 0) timeout_seconds = std::max(timeout_seconds, thread.timeout_seconds.load());
  }
  records_->is_timeout_pending = is_past_deadline;
  if (!is_past_deadline) return grace_clock_.reset();
  if (!grace_clock_) grace_clock_.emplace(process_.get_id());
  const double grace_seconds = is_fuzzing_ ? std::max(timeout_seconds, kMinFuzzingGraceSeconds) : timeout_seconds / 4;
  const bool is_hung = grace_clock_->update() >= grace_seconds;
  if (is_hung || grace_clock_->get_elapsed_seconds() > grace_seconds + kMaxStarvedSeconds) {
    terminate_with_verdict({.kind = VerdictKind::hang,
                            .detail = "the call did not return in time",
                            .cause = {.name = kTimeoutCause, .is_starved = !is_hung}});
  }
}

std::optional<Json> WorkerHandle::receive(double seconds) {
  if (exit_verdict_) return std::nullopt;
  if (std::optional<Json> message = channel_.receive(seconds)) {
    if (message->contains("input_error")) throw InputError(message->at("input_error").get<std::string>());
    if (message->contains("machine_error")) throw EnvironmentError(message->at("machine_error").get<std::string>());
    if (!message->contains("device_fault")) {
      if (!is_fuzzing_) grace_clock_.reset();
      return message;
    }
    terminate_with_verdict({.kind = VerdictKind::device_fault,
                            .detail = message->at("device_fault"),
                            .kernels = message->at("kernels"),
                            .algorithm = message->at("algorithm"),
                            .cause = {message->at("error_name")}});
  } else if (const std::optional<int> status = process_.wait(channel_.is_closed() ? seconds : 0)) {
    terminate_with_verdict(classify_exit_status(*status));
  } else {
    check_deadlines();
  }
  return std::nullopt;
}

}  // namespace gemmfuzz
