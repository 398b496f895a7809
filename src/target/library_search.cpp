#include "target/library_search.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <span>

#include "support/errors.h"
#include "support/ranges.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

namespace fs = std::filesystem;

/// Newest first.
constexpr std::array kSonameSuffixes = {".so.13", ".so.12", ".so.11.2", ".so.11", ".so"};

/// Returns the paths under `root` that match the glob `pattern`. Characters in `root` have no special meaning.
std::vector<fs::path> match_paths(const fs::path& root, std::string_view pattern) {
  std::string escaped;
  for (const char character : root.string()) escaped += {'\\', character};
  glob_t matches{};
  glob(fmt::format("{}/{}", escaped, pattern).c_str(), 0, nullptr, &matches);
  const std::span paths(matches.gl_pathv, matches.gl_pathc);
  std::vector<fs::path> result(paths.begin(), paths.end());
  globfree(&matches);
  return result;
}

std::string read_virtualenv_setting(const fs::path& root, std::string_view name) {
  std::ifstream configuration(root / "pyvenv.cfg");
  const std::string prefix = fmt::format("{} = ", name);
  for (std::string line; std::getline(configuration, line);) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return {};
}

std::vector<fs::path> list_own_site_directories(const fs::path& root) {
  std::vector<fs::path> directories = match_paths(root, "lib*/python3*/*-packages");
  directories.push_back(root);
  return directories;
}

/// Returns the prefix that pip installed this program into, or an empty list if pip did not install it.
std::vector<fs::path> find_own_python_environment() {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto has_metadata = [](const fs::path& site) { return !match_paths(site, "gemmfuzz-*.dist-info").empty(); };
  return std::ranges::any_of(list_own_site_directories(prefix), has_metadata) ? std::vector{prefix}
                                                                              : std::vector<fs::path>();
}

std::vector<fs::path> list_toolkit_roots() {
  std::vector<fs::path> roots;
  for (const std::string_view root : {GEMMFUZZ_CUDA_LIBRARY_DIR, "/usr/local/cuda"}) {
    if (!root.empty()) roots.emplace_back(root);
  }
  return roots;
}

std::vector<std::string> find_in_roots(const std::string& stem, const std::vector<fs::path>& roots) {
  std::vector<std::string> files;
  for (const fs::path& root : roots) append_all(files, find_cuda_libraries(stem, root));
  return files;
}

}  // namespace

std::vector<fs::path> list_site_directories(const fs::path& root) {
  std::vector<fs::path> directories = list_own_site_directories(root);
  if (read_virtualenv_setting(root, "include-system-site-packages") == "true") {
    const fs::path base = fs::path(read_virtualenv_setting(root, "home")).parent_path();
    // On Debian, pip installs the packages of /usr/bin/python3 under /usr/local.
    for (const fs::path& prefix : {base / "local", base}) append_all(directories, list_own_site_directories(prefix));
  }
  return directories;
}

std::vector<std::string> find_cuda_libraries(const std::string& stem, const fs::path& root) {
  const fs::path absolute_root = fs::absolute(root);
  std::vector<std::vector<fs::path>> groups = {{absolute_root}};
  // A framework prefers NVIDIA's wheels to the libraries of the prefix around them.
  for (const fs::path& site : list_site_directories(absolute_root)) {
    groups.push_back(match_paths(site, "nvidia/*/lib"));
    groups.push_back({site / "torch/lib"});
  }
  for (const char* pattern : {"lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64"})
    groups.push_back(match_paths(absolute_root, pattern));

  std::vector<std::string> files;
  for (const std::vector<fs::path>& directories : groups) {
    for (const char* suffix : kSonameSuffixes) {
      for (const fs::path& directory : directories) {
        std::error_code ignored;
        if (const fs::path file = directory / (stem + suffix); fs::exists(file, ignored))
          files.push_back(file.lexically_normal());
      }
    }
  }
  return files;
}

std::vector<std::string> get_default_cuda_candidates(const std::string& stem) {
  std::vector<std::string> candidates = find_in_roots(stem, find_own_python_environment());
  for (const char* suffix : kSonameSuffixes) candidates.push_back(stem + suffix);
  append_all(candidates, find_in_roots(stem, list_toolkit_roots()));
  return candidates;
}

std::vector<std::string> get_cublas_candidates(const std::string& location) {
  if (location.empty()) return get_default_cuda_candidates("libcublas");
  if (!fs::is_directory(location)) return {fs::absolute(location)};
  const std::vector<std::string> files = find_cuda_libraries("libcublas", location);
  if (files.empty()) {
    throw EnvironmentError(
        fmt::format("no libcublas in {}: --library takes that file, its directory, a toolkit, a virtualenv, a conda "
                    "prefix or a site-packages directory",
                    location));
  }
  return files;
}

std::vector<std::string> get_cupti_candidates(const fs::path& cublas_path) {
  const fs::path directory = cublas_path.parent_path();
  std::vector<fs::path> roots = {directory};
  // CUPTI may also be in extras/ of the same toolkit, or in another wheel of the same site-packages.
  if (directory.filename() == "lib64") roots.push_back(directory.parent_path());
  const fs::path group = directory.parent_path().parent_path();
  if (group.filename() == "targets" || group.filename() == "nvidia") roots.push_back(group.parent_path());
  std::vector<std::string> candidates = find_in_roots("libcupti", roots);
  append_all(candidates, get_default_cuda_candidates("libcupti"));
  return candidates;
}

std::vector<fs::path> list_visible_cublas_libraries() {
  std::vector<fs::path> roots = find_own_python_environment();
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "PATH"}) {
    const char* const value = std::getenv(variable);
    for (const fs::path directory : split(value != nullptr ? value : "", ":")) {
      roots.push_back(std::string_view(variable) == "PATH" ? directory.parent_path() : directory);
    }
  }
  std::erase(roots, fs::path());
  append_all(roots, list_toolkit_roots());
  append_all(roots, match_paths("/usr/local", "cuda-*"));
  append_all(roots, match_paths("/usr/lib", "*-linux-gnu"));

  std::vector<fs::path> libraries;
  for (const std::string& file : find_in_roots("libcublas", roots)) {
    if (const fs::path real = fs::canonical(file); !std::ranges::contains(libraries, real)) libraries.push_back(real);
  }
  return libraries;
}

}  // namespace gemmfuzz
