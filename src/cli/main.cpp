#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <span>

#include "bench/self/baseline_runner.h"
#include "cli/options.h"
#include "cli/stale_report.h"
#include "executor/executor_server.h"
#include "fuzz/worker/fuzz_worker.h"
#include "report/result_json.h"
#include "support/errors.h"
#include "support/log.h"
#include "support/signal_handler.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

/// Undoes the inherited process state that would corrupt a run.
void reset_process_state() {
  // If a standard stream is closed, the next file or socket gets its descriptor, and with it the program's messages.
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  // With SIGCHLD ignored, the kernel discards a worker's exit status.
  (void)std::signal(SIGCHLD, SIG_DFL);
  // A closed pipe on standard error must not end a run before its report is written.
  (void)std::signal(SIGPIPE, SIG_IGN);
}

ExitStatus fail(ExitStatus status, std::string_view error_message, const CliOptions& options,
                const StaleReportGuard& report_guard) {
  log_message(error_message);
  report_guard.write_error_report(status, error_message);
  if (options.json_output)
    fmt::print("{}", print(Json({{"error", std::string(error_message)}, {"exit_status", static_cast<int>(status)}})));
  return status;
}

ExitStatus run(std::span<char*> arguments) {
  if (arguments.size() == 3 && std::string_view(arguments[1]) == "worker") {
    const std::string_view role = arguments[2];
    WorkerRuntime::run(role == "fuzz"       ? run_fuzz_worker
                       : role == "baseline" ? run_baseline_worker
                                            : run_executor_server);
  }
  reset_process_state();
  const StaleReportGuard report_guard(arguments);
  CliOptions options;
  try {
    const std::optional<Command> command =
        parse_command_line(static_cast<int>(arguments.size()), arguments.data(), options);
    catch_interrupts();
    const ExitStatus status = command ? (*command)(options) : ExitStatus::success;
    checked(std::fflush(stdout), "writing the output");
    return status;
  } catch (const InputError& error) {
    return fail(ExitStatus::input_error, error.what(), options, report_guard);
  } catch (const Interrupted&) {
    return fail(ExitStatus::environment_error, "interrupted before the job was done", options, report_guard);
  } catch (const std::exception& error) {
    return fail(ExitStatus::environment_error, error.what(), options, report_guard);
  }
}

}  // namespace
}  // namespace gemmfuzz

// NOLINTNEXTLINE(bugprone-exception-escape): only a failure to print an error gets this far.
int main(int argc, char** argv) { return static_cast<int>(gemmfuzz::run({argv, static_cast<std::size_t>(argc)})); }
