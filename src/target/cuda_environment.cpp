#include "target/cuda_environment.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "support/errors.h"
#include "support/shared_library.h"
#include "support/strings.h"
#include "target/library_search.h"

// These checks load the libraries' C interfaces at run time, so they also work in a build without the toolkit.

namespace gemmfuzz {
namespace {

namespace fs = std::filesystem;
using EnvironmentChecks = std::vector<EnvironmentCheck>;

std::optional<SharedLibrary> try_load_library(EnvironmentChecks& checks, const std::string& subject,
                                              const std::function<std::vector<std::string>()>& get_candidates,
                                              const std::string& fix) {
  try {
    return SharedLibrary(get_candidates(), "");
  } catch (const EnvironmentError& error) {
    checks.push_back({subject, error.what(), fix});
    return std::nullopt;
  }
}

/// Returns the version that `get_property` reports, and the path of the library that defines it.
std::pair<std::string, fs::path> get_version_and_path(void* get_property) {
  Dl_info info{};
  if (get_property == nullptr || dladdr(get_property, &info) == 0) return {};
  std::array<int, 3> parts{};
  for (std::size_t part = 0; part < parts.size(); ++part)
    call_symbol<int>(get_property, static_cast<int>(part), &parts[part]);
  return {fmt::to_string(fmt::join(parts, ".")), fs::weakly_canonical(info.dli_fname)};
}

void check_cupti(EnvironmentChecks& checks, const fs::path& cublas_path) {
  const auto cupti = try_load_library(
      checks, "CUPTI", [&] { return get_cupti_candidates(cublas_path); },
      "Install CUPTI (pip install nvidia-cuda-cupti). Without it, guidance has no kernel names, and a known issue that "
      "names a kernel applies only near its own entries.");
  if (cupti) checks.push_back({"CUPTI", fs::weakly_canonical(cupti->path()), {}});
}

/// Adds each visible libcublas that is not in `checks` yet, without loading it.
void list_other_libraries(EnvironmentChecks& checks) {
  for (const fs::path& file : list_visible_cublas_libraries()) {
    const auto names_file = [&](const EnvironmentCheck& check) {
      return check.subject == "libcublas" && check.found.ends_with(", " + file.string());
    };
    if (std::ranges::none_of(checks, names_file))
      checks.push_back({"other libcublas", file.string() + "; select it with --library", {}});
  }
}

/// Returns the toolkit version in CUDA's integer encoding, or 0.
int check_libraries(EnvironmentChecks& checks, const std::string& location) {
  const auto library = try_load_library(
      checks, "libcublas", [&] { return get_cublas_candidates(location); },
      "Install cuBLAS (pip install nvidia-cublas), and name its environment with --library or put its directory first "
      "in LD_LIBRARY_PATH.");
  if (!library) return 0;
  const auto [version, file] = get_version_and_path(library->find("cublasGetProperty"));
  const auto [lt_version, lt_file] = get_version_and_path(library->find("cublasLtGetProperty"));
  if (version.empty()) {
    checks.push_back({"libcublas", library->path().string() + " is not cuBLAS",
                      "Name libcublas, or its directory, with --library."});
    return 0;
  }
  // This is the CUDA runtime that cuBLAS was built with, which can be older than its toolkit.
  void* const runtime_version = library->find("cublasGetCudartVersion");
  const int toolkit = runtime_version != nullptr ? static_cast<int>(call_symbol<std::size_t>(runtime_version)) : 0;
  checks.push_back(
      {"libcublas", fmt::format("{} (CUDA Toolkit {}), {}", version, get_toolkit_version(version), file.string()), {}});
  checks.push_back({"libcublasLt",
                    fmt::format("{}, {}; it {} libcublas", lt_version, lt_file.string(),
                                version == lt_version ? "matches" : "does not match"),
                    version == lt_version ? ""
                                          : fmt::format("Put {} first in LD_LIBRARY_PATH, or remove the other copy.",
                                                        file.parent_path().string())});
  check_cupti(checks, library->path());
  std::vector<std::string_view> missing;
  for (const char* name : {"cublasSgemvStridedBatched", "cublasSgemm_v2_64", "cublasGemmGroupedBatchedEx",
                           "cublasSetEmulationStrategy", "cublasSetFixedPointEmulationMantissaControl"}) {
    if (library->find(name) == nullptr) missing.emplace_back(name);
  }
  if (!missing.empty())
    checks.push_back({"entry points",
                      fmt::format("it lacks {}; cases that need them count as unsupported", fmt::join(missing, ", ")),
                      {}});
  return toolkit;
}

/// Returns the GPU's compute capability, or 0.
int check_driver(EnvironmentChecks& checks, int device, int toolkit) {
  const auto driver = try_load_library(
      checks, "driver", [] { return std::vector<std::string>{"libcuda.so.1"}; },
      "Install the NVIDIA driver; in a container, start it with the GPU passed in. Without a GPU, use --target cblas.");
  if (!driver) return 0;
  const auto call_driver = [&](const char* name, auto... arguments) {
    return driver->find(name) != nullptr ? call_symbol<int>(driver->find(name), arguments...) : -1;
  };
  int driver_version = 0;
  call_driver("cuDriverGetVersion", &driver_version);
  checks.push_back({"driver", "for CUDA up to " + cuda_version_text(driver_version),
                    driver_version / 1000 < toolkit / 1000
                        ? fmt::format("Upgrade it to one for CUDA {}, or use an older cuBLAS.", toolkit / 1000)
                        : ""});
  if constexpr (GEMMFUZZ_CUDA_RUNTIME_VERSION != 0) {
    checks.push_back({"CUDA runtime", cuda_version_text(GEMMFUZZ_CUDA_RUNTIME_VERSION) + ", linked into gemmfuzz",
                      driver_version / 1000 < GEMMFUZZ_CUDA_RUNTIME_VERSION / 1000
                          ? format_driver_upgrade_advice(GEMMFUZZ_CUDA_RUNTIME_VERSION)
                          : ""});
  }
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  int handle = 0;
  int major = 0;
  int minor = 0;
  if (call_driver("cuInit", 0U) != 0 || call_driver("cuDeviceGet", &handle, device) != 0 ||
      call_driver("cuDeviceGetAttribute", &major, kMajor, handle) != 0 ||
      call_driver("cuDeviceGetAttribute", &minor, kMinor, handle) != 0) {
    checks.push_back(
        {"GPU", fmt::format("the driver shows no GPU {}", device), "Check nvidia-smi and CUDA_VISIBLE_DEVICES."});
    return 0;
  }
  constexpr int kKernelExecTimeout = 17;
  if (int has_watchdog = 0;
      call_driver("cuDeviceGetAttribute", &has_watchdog, kKernelExecTimeout, handle) == 0 && has_watchdog != 0) {
    checks.push_back({"watchdog", "this GPU drives a display, so a long kernel ends a run with exit status 3", {}});
  }
  return 10 * major + minor;
}

void check_gpu_support(EnvironmentChecks& checks, int capability, int toolkit) {
  // The first toolkit with kernels for each generation.
  constexpr std::array<std::pair<int, int>, 5> kFirstToolkits = {
      {{100, 12080}, {89, 11080}, {86, 11010}, {80, 11000}, {0, 0}}};
  const int min_toolkit =
      std::ranges::find_if(kFirstToolkits, [&](const auto& first) { return capability >= first.first; })->second;
  const bool is_dropped = toolkit >= 13000 && capability < 75;
  const std::string fix = is_dropped ? "Use cuBLAS 12: CUDA 13 dropped this GPU."
                          : toolkit < min_toolkit
                              ? fmt::format("Use the cuBLAS of CUDA {} or later.", cuda_version_text(min_toolkit))
                              : "";
  checks.push_back({"GPU support",
                    fmt::format("this cuBLAS {} compute capability {}.{}",
                                fix.empty() ? "supports" : "does not support", capability / 10, capability % 10),
                    fix});
}

void check_nvrtc(EnvironmentChecks& checks, int capability) {
  // gemmfuzz does not need NVRTC, so a missing NVRTC is not an error.
  const auto nvrtc = try_load_library(checks, "NVRTC", [] { return get_default_cuda_candidates("libnvrtc"); }, "");
  if (!nvrtc || nvrtc->find("nvrtcGetSupportedArchs") == nullptr) return;
  int count = 0;
  call_symbol<int>(nvrtc->find("nvrtcGetNumSupportedArchs"), &count);
  std::vector<int> supported(static_cast<std::size_t>(count));
  call_symbol<int>(nvrtc->find("nvrtcGetSupportedArchs"), supported.data());
  const bool is_unsupported = capability > 0 && !std::ranges::contains(supported, capability);
  checks.push_back(
      {"NVRTC",
       fmt::format("{} compiles for {}", fs::weakly_canonical(nvrtc->path()).string(), fmt::join(supported, " ")),
       is_unsupported ? fmt::format("Install a toolkit whose NVRTC knows architecture {}.", capability) : ""});
}

}  // namespace

std::string cuda_version_text(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

std::string format_driver_upgrade_advice(int runtime_version) {
  return fmt::format(
      "Upgrade the driver to one for CUDA {}, or build gemmfuzz with a toolkit that the driver supports.",
      runtime_version / 1000);
}

std::string get_toolkit_version(std::string_view cublas_version) {
  const std::vector<std::string_view> parts = split(cublas_version, ".");
  if (parts.size() < 2) return {};
  if (parts[0] == "12") return fmt::format("12.{}", parts[1]);
  // These are the versions of nvidia-cublas that each release of NVIDIA's cuda-toolkit wheel requires.
  static constexpr auto kToolkits = std::to_array<std::pair<std::string_view, std::string_view>>({{"13.0.", "13.0"},
                                                                                                  {"13.1.", "13.0"},
                                                                                                  {"13.2.", "13.1"},
                                                                                                  {"13.3.", "13.2"},
                                                                                                  {"13.4.", "13.2"},
                                                                                                  {"13.5.", "13.3"},
                                                                                                  {"13.6.", "13.3"},
                                                                                                  {"13.7.", "13.4"},
                                                                                                  {"13.8.", "13.4"},
                                                                                                  {"13.10.", "13.5"},
                                                                                                  {"13.11.", "13.5"}});
  const auto* const found =
      std::ranges::find_if(kToolkits, [&](const auto& row) { return cublas_version.starts_with(row.first); });
  return found != kToolkits.end() ? std::string(found->second) : fmt::format("{}.x", parts[0]);
}

std::vector<EnvironmentCheck> check_cuda_environment(const std::string& library, int device) {
  EnvironmentChecks checks;
  const int toolkit = check_libraries(checks, library);
  list_other_libraries(checks);
  const int capability = check_driver(checks, device, toolkit);
  if (capability > 0 && toolkit > 0) check_gpu_support(checks, capability, toolkit);
  check_nvrtc(checks, capability);
  return checks;
}

}  // namespace gemmfuzz
