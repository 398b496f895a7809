#pragma once

#include <string>
#include <vector>

namespace gemmfuzz {

struct TargetConfig {
  std::string name = "cublas";
  std::string library;  ///< Empty for the default library.
  int device = 0;
  int thread_count = 1;                  ///< The number of execution contexts that will be created.
  std::vector<std::string> fault_specs;  ///< Faults to inject, as `name` or `name: filter`.
  bool has_kernel_tracing = true;
};

/// Returns the canonical target name for `text`, ignoring case. Throws InputError.
std::string parse_target(const std::string& text);

}  // namespace gemmfuzz
