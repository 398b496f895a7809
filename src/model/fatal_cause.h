#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gemmfuzz {

enum class Access : std::uint8_t { unknown, read, write };
inline constexpr std::array<std::string_view, 3> kAccessNames = {"", "read", "write"};
constexpr std::string_view to_string(Access access) { return kAccessNames[static_cast<std::size_t>(access)]; }
/// Throws InputError.
Access parse_access(std::string_view text);

/// Why a worker ended during a library call.
struct FatalCause {
  std::string
      name;  ///< A signal such as "SIGSEGV", a CUDA error such as "cudaErrorIllegalAddress", "exit_N" or "timeout".
  Access access = Access::unknown;
  std::string code_address;  ///< The faulting instruction, as "libblas.so.3+0x1a2b"; empty if it is not known.
  bool is_starved = false;   ///< A timeout during which the machine did not run the worker.

  /// Returns whether an access to an unmapped page gives this cause.
  [[nodiscard]] bool is_invalid_access() const { return name == "SIGSEGV" || name == "cudaErrorIllegalAddress"; }
};

inline constexpr const char* kTimeoutCause = "timeout";

/// Returns `text` if it has the form of `FatalCause::name`. Throws InputError.
std::string parse_cause_name(const std::string& text);

/// Returns the name of the cause for an entry that has no `cause` field, from the wording of its `detail`.
std::string derive_cause_name(std::string_view detail);

/// Returns false only if both accesses are known and differ.
constexpr bool are_compatible(Access left, Access right) {
  return left == right || left == Access::unknown || right == Access::unknown;
}

}  // namespace gemmfuzz
