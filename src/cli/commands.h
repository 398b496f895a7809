#pragma once

#include "cli/options.h"

namespace gemmfuzz {

ExitStatus fuzz_command(const CliOptions& options);
ExitStatus run_command(const CliOptions& options);
ExitStatus replay_command(const CliOptions& options);
ExitStatus shrink_command(const CliOptions& options);
ExitStatus repro_command(const CliOptions& options);
ExitStatus compare_command(const CliOptions& options);
ExitStatus merge_command(const CliOptions& options);
ExitStatus bench_command(const CliOptions& options);
ExitStatus triage_command(const CliOptions& options);
ExitStatus doctor_command(const CliOptions& options);
ExitStatus selftest_command(const CliOptions& options);
ExitStatus keys_command(const CliOptions& options);

}  // namespace gemmfuzz
