#include "support/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "support/errors.h"

namespace gemmfuzz {

SharedLibrary::SharedLibrary(std::span<const std::string> candidates, const std::string& advice) {
  std::string first_error;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_error.empty()) first_error = dlerror();
  }
  throw EnvironmentError(fmt::format("cannot load {}{}{}", first_error, advice.empty() ? "" : ". ", advice));
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

std::filesystem::path SharedLibrary::path() const {
  const link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return std::filesystem::absolute(map->l_name).lexically_normal();
}

void SharedLibrary::report_missing(const char* name) const {
  throw EnvironmentError(
      fmt::format("{} has no function {}; is it the right library for this --target?", path().string(), name));
}

}  // namespace gemmfuzz
