#include "cli/case_results.h"
#include "cli/commands.h"
#include "executor/worker_executor.h"

namespace gemmfuzz {

ExitStatus run_command(const CliOptions& options) {
  const std::vector<TestCase> cases = options.parse_cases();
  WorkerExecutor executor(options.worker);
  CaseResults results(options, executor.target_info());
  for (const TestCase& calls : cases) results.add(calls, executor.check(calls));
  return results.finish();
}

}  // namespace gemmfuzz
