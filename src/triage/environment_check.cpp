#include "triage/environment_check.h"

#include <fmt/format.h>

#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "model/keys.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/units.h"

namespace gemmfuzz {
namespace {

void check_sample_calls(std::vector<EnvironmentCheck>& checks, WorkerExecutor& executor) {
  const TargetInfo target_info = executor.target_info();
  if (target_info.target != "cublas")
    checks.push_back({"library", fmt::format("{} {}", target_info.library, target_info.version), {}});
  checks.push_back({"device", fmt::format("{}; {}", target_info.device, target_info.driver), {}});
  checks.push_back(
      {"free memory", describe_bytes(target_info.free_memory),
       target_info.free_memory < kGiB ? "Stop what else holds it: a handle and its kernels need about 1 GiB." : ""});
  if (target_info.is_gpu() && !target_info.has_kernel_tracing) {
    checks.push_back({"kernel names", "not available",
                      "Install CUPTI, stop any profiler that holds it, or rebuild gemmfuzz with CUPTI's headers."});
  }
  const auto check_case = [&](const std::string& name, const std::string& line) {
    const Verdict verdict = executor.check(parse_case(line));
    const bool is_ok = verdict.kind == VerdictKind::pass || verdict.kind == VerdictKind::unsupported;
    checks.push_back(
        {name,
         verdict.kind == VerdictKind::pass ? "right" : fmt::format("{}: {}", to_string(verdict.kind), verdict.detail),
         is_ok ? "" : fmt::format("Fix the problems above. If there are none, run: gemmfuzz shrink '{}'", line)});
  };
  check_case("product", "gemm m=67 n=33 k=129 beta=1");
  if (target_info.target != "cublas") return;
  checks.insert(checks.end() - 1, {"handle", "created", {}});
  for (const NamedValue& math : get_key<&Call::math>().names) {
    check_case(fmt::format("math={}", math.text), fmt::format("gemm type={} m=128 n=128 k=128 data=random math={}",
                                                              math.text == "fixed_point" ? "f64" : "f32", math.text));
  }
}

}  // namespace

std::vector<EnvironmentCheck> check_environment(const WorkerConfig& config, bool runs_calls) {
  std::vector<EnvironmentCheck> checks;
  if (config.target.name == "cublas") checks = check_cuda_environment(config.target.library, config.target.device);
  const std::size_t initial_check_count = checks.size();
  for (const char* name : kNumericsVariables) {
    if (const char* value = std::getenv(name))
      checks.push_back({"variable", fmt::format("{}={} changes numerics; checks allow for it", name, value), {}});
  }
  if (checks.size() == initial_check_count) checks.push_back({"variables", "none that changes numerics is set", {}});
  try {
    WorkerExecutor executor(config);
    if (runs_calls) check_sample_calls(checks, executor);
  } catch (const EnvironmentError& error) {
    checks.push_back(
        {"handle", error.what(), "Fix the problems above. If there are none, this error names the cause."});
  }
  return checks;
}

}  // namespace gemmfuzz
