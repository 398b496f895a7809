#pragma once

// Locates NVIDIA's shared libraries in toolkits, Python environments and conda prefixes.

#include <filesystem>
#include <string>
#include <vector>

namespace gemmfuzz {

/// Returns the site-packages directories of `root`, which is a virtualenv, an installation prefix or a site-packages
/// directory. Those of the base interpreter follow if the virtualenv includes them.
std::vector<std::filesystem::path> list_site_directories(const std::filesystem::path& root);

/// Returns the files of the library `stem`, such as "libcublas", in `root`, in order of preference. `root` is a library
/// directory, a toolkit, a virtualenv, a conda prefix or a site-packages directory.
std::vector<std::string> find_cuda_libraries(const std::string& stem, const std::filesystem::path& root);

/// Returns the `dlopen` arguments to try for `stem` when the user names no location: the Python environment that pip
/// installed this program into, then the dynamic loader's search path, then the toolkit.
std::vector<std::string> get_default_cuda_candidates(const std::string& stem);

/// Returns the `dlopen` arguments to try for libcublas. `location` is the value of `--library`, and may be empty.
/// Throws EnvironmentError if it is a directory without libcublas.
std::vector<std::string> get_cublas_candidates(const std::string& location);

/// Returns the `dlopen` arguments to try for CUPTI, starting with the copy installed with `cublas_path`.
std::vector<std::string> get_cupti_candidates(const std::filesystem::path& cublas_path);

/// Returns each distinct libcublas in the toolkits, the active Python environments and `LD_LIBRARY_PATH`.
std::vector<std::filesystem::path> list_visible_cublas_libraries();

}  // namespace gemmfuzz
