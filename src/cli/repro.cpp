#include "repro/repro.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "report/result_json.h"
#include "support/errors.h"
#include "target/library_search.h"

namespace gemmfuzz {
namespace {

Call apply_recorded_algorithm(const CorpusEntry& entry) {
  const Call& call = entry.failing_call();
  // For a fatal failure that was not reproduced, the recorded algorithm may come from another call's thread.
  const bool is_algorithm_reliable = entry.calls.size() == 1 || !is_fatal(entry.verdict.kind);
  return call.tweak != 0 && is_algorithm_reliable ? set_explicit_algorithm(call, entry.verdict.algorithm) : call;
}

TestCase resolve_algorithms_on_gpu(const TestCase& calls, const WorkerConfig& config) {
  try {
    return WorkerExecutor(config).resolve_algorithm_seeds(calls);
  } catch (const EnvironmentError& error) {
    throw EnvironmentError(fmt::format("only a GPU can tell which algorithm a tweak draws: {}", error.what()));
  }
}

}  // namespace

ExitStatus repro_command(const CliOptions& options) {
  CorpusEntry entry = options.parse_single_entry();
  const TargetConfig& target = options.worker.target;
  if (entry.target_info.target.empty() || (options.has_target && target.name != entry.target_info.target))
    entry.target_info = {.target = target.name};
  if (entry.target_info.target == "cublas") {
    // The dynamic loader resolves a name without a directory, in the reproducer too.
    const fs::path library = get_cublas_candidates(target.library).front();
    if (library.has_parent_path() && (!target.library.empty() || entry.target_info.is_default_library))
      entry.target_info.library = library;
  } else if (!target.library.empty()) {
    entry.target_info.library =
        target.library.contains('/') ? fs::absolute(target.library).lexically_normal().string() : target.library;
    entry.target_info.is_default_library = true;
  }
  entry.calls[entry.verdict.call] = apply_recorded_algorithm(entry);
  if (std::ranges::any_of(entry.calls, [](const Call& call) { return call.tweak != 0; }))
    entry.calls = resolve_algorithms_on_gpu(entry.calls, options.worker);
  const std::string program = generate_reproducer(entry);
  fmt::print("{}", options.json_output ? print(Json{{"source", program}}) : program);
  return ExitStatus::success;
}

}  // namespace gemmfuzz
