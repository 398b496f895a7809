#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace gemmfuzz {

/// A library loaded at run time, for the life of the process.
class SharedLibrary {
 public:
  /// Loads the first candidate that loads. Throws EnvironmentError with the loader's reason and `advice`.
  SharedLibrary(std::span<const std::string> candidates, const std::string& advice);

  /// Returns the address of the symbol `name`, or null if it is missing.
  [[nodiscard]] void* find(const char* name) const;

  template <typename Function>
  [[nodiscard]] Function* find_as(const char* name) const {
    return reinterpret_cast<Function*>(find(name));
  }

  /// Throws EnvironmentError if the symbol `name` is missing.
  template <typename Function>
  [[nodiscard]] Function* require(const char* name) const {
    if (find(name) == nullptr) report_missing(name);
    return find_as<Function>(name);
  }

  [[nodiscard]] std::filesystem::path path() const;

 private:
  [[noreturn]] void report_missing(const char* name) const;

  void* handle_ = nullptr;
};

/// Calls a C function whose parameters are exactly the types of these arguments.
template <typename Result, typename... Arguments>
Result call_symbol(void* symbol, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(symbol)(arguments...);
}

}  // namespace gemmfuzz
