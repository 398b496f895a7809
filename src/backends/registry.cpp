#include "backends/registry.h"

#include <algorithm>

#include "backends/cblas/cblas_target.h"
#include "backends/cublas/cublas_target.h"
#include "backends/fault_injection/fault_injection_target.h"
#include "backends/naive/naive_target.h"
#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

std::unique_ptr<Target> open_backend(const TargetConfig& config) {
  if (config.name == "cblas") return open_cblas(config.library);
  if (config.name == "naive") return open_naive();
#ifdef GEMMFUZZ_HAS_CUDA
  return open_cublas(config);
#else
  throw EnvironmentError(
      "this gemmfuzz was built without the CUDA Toolkit, so it has no cublas target. Install the toolkit and rebuild, "
      "or test a CPU library with --target cblas");
#endif
}

}  // namespace

std::unique_ptr<Target> open_target(const TargetConfig& config) {
  std::unique_ptr<Target> target = open_backend(config);
  for (const std::string& spec : config.fault_specs) target = inject_fault(std::move(target), parse_fault_spec(spec));
  return target;
}

}  // namespace gemmfuzz
