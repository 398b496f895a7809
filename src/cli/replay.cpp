#include "analysis/replay.h"

#include <fmt/format.h>

#include "cli/case_results.h"
#include "cli/commands.h"
#include "executor/worker_executor.h"
#include "support/errors.h"

namespace gemmfuzz {

ExitStatus replay_command(const CliOptions& options) {
  std::vector<std::pair<fs::path, CorpusEntry>> entries;
  std::vector<std::string> invalid_entries;
  for (const std::string& operand : options.operands) {
    const std::vector<fs::path> paths = list_entries(operand);
    if (paths.empty()) invalid_entries.push_back(fmt::format("{} holds no .toml entries", operand));
    for (const fs::path& path : paths) {
      try {
        entries.emplace_back(path, read_entry(path));
      } catch (const InputError& error) {
        invalid_entries.emplace_back(error.what());
      }
    }
  }
  // Without entries the target is not opened, so the result is an input error even if the target is unavailable.
  WorkerExecutor executor(options.worker);
  CaseResults results(options, entries.empty() ? TargetInfo() : executor.target_info());
  for (const std::string& error_message : invalid_entries) results.add_invalid_entry(error_message);
  for (const auto& [path, entry] : entries) {
    const auto [verdict, replay_status] = replay(executor, entry);
    results.add(entry.calls, verdict, path, to_string(replay_status));
  }
  return results.finish();
}

}  // namespace gemmfuzz
