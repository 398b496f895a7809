// Normalization of kernel names.
#pragma once

#include <string>
#include <vector>

#include "model/verdict.h"

namespace gemmfuzz {

std::vector<std::string> demangle(std::vector<std::string> kernels);
/// Returns `kernel` without its tile sizes and other digits.
std::string kernel_family(std::string_view kernel);
/// Returns the family of the first kernel, whose name may be mangled; empty if no kernel ran.
std::string get_first_kernel_family(const Verdict& verdict);

/// Returns `family` without its return type, template arguments and parameters. A generic launcher (`::Kernel<...>`) is
/// unchanged, since only its template argument identifies it.
std::string get_kernel_stem(std::string_view family);

}  // namespace gemmfuzz
