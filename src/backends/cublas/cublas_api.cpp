#include "backends/cublas/cublas_api.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "support/errors.h"
#include "target/library_search.h"

namespace gemmfuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCublasFileName = "libcublas.so";
constexpr std::string_view kLtFileName = "libcublasLt.so";

fs::path get_sibling_path(const fs::path& file, std::string_view prefix, std::string_view new_prefix) {
  std::string name = file.filename();
  if (!name.starts_with(prefix)) {
    throw EnvironmentError(
        fmt::format("{} is not a {}; --library takes that file or its directory", file.string(), prefix));
  }
  return file.parent_path() / name.replace(0, prefix.size(), new_prefix);
}

std::vector<std::string> get_lt_candidates(const std::string& path) {
  std::vector<std::string> candidates = get_cublas_candidates(path);
  for (std::string& candidate : candidates) candidate = get_sibling_path(candidate, kCublasFileName, kLtFileName);
  return candidates;
}

}  // namespace

CublasApi load_libraries(const std::string& path) {
  // Loaded first, this libcublasLt is the one that libcublas binds to, whatever the search path holds.
  const SharedLibrary lt(
      get_lt_candidates(path),
      "Install cuBLAS (pip install nvidia-cublas), or name it or its environment with --library PATH");
  return {lt, SharedLibrary(std::array<std::string, 1>{get_sibling_path(lt.path(), kLtFileName, kCublasFileName)},
                            "libcublas and libcublasLt must be in the same directory")};
}

std::string get_library_version(cublasStatus_t (*get_property)(libraryPropertyType, int*)) {
  const auto part = [&](libraryPropertyType property) {
    int number = 0;
    get_property(property, &number);
    return number;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

void* require_function(const SharedLibrary& library, const std::string& name) {
  void* const function = library.find(name.c_str());
  if (function == nullptr) throw MissingSymbolError{"the library has no " + name};
  return function;
}

}  // namespace gemmfuzz
