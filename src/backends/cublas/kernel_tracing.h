#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gemmfuzz {

/// Subscribes to kernel launches through CUPTI, preferring the copy installed with `cublas_path`. Returns false if
/// CUPTI is missing or another tool holds it.
bool enable_kernel_tracing(const std::filesystem::path& cublas_path);

/// Tracing adds overhead to each launch, so it is paused for timed launches.
void pause_kernel_tracing(bool is_paused);

/// During its lifetime, the name of each kernel that this thread launches is added to `names`, once.
class KernelTraceScope {
 public:
  explicit KernelTraceScope(std::vector<std::string>& names);
  KernelTraceScope(const KernelTraceScope&) = delete;
  KernelTraceScope& operator=(const KernelTraceScope&) = delete;
  ~KernelTraceScope();
};

}  // namespace gemmfuzz
