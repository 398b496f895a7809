#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/fatal_cause.h"
#include "model/status.h"

namespace gemmfuzz {

/// In order of increasing severity.
enum class VerdictKind : std::uint8_t {
  pass,
  unsupported,
  skipped,
  mismatch,
  unwritten,
  stray_write,
  bad_status,
  accepted_invalid,
  nondeterministic,
  device_fault,
  crash,
  hang,
};

inline constexpr std::array<std::string_view, 12> kKindNames = {
    "pass",       "unsupported",      "skipped",          "mismatch",     "unwritten", "stray_write",
    "bad_status", "accepted_invalid", "nondeterministic", "device_fault", "crash",     "hang"};

constexpr std::string_view to_string(VerdictKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }
constexpr bool is_failure(VerdictKind kind) { return kind >= VerdictKind::mismatch; }
/// Returns whether `kind` terminates the worker.
constexpr bool is_fatal(VerdictKind kind) { return kind >= VerdictKind::device_fault; }
constexpr bool is_wrong_value(VerdictKind kind) {
  return kind == VerdictKind::mismatch || kind == VerdictKind::unwritten;
}
/// `mismatch` and `unwritten` are equivalent, because beta and the data decide whether a wrong value equals the old
/// one.
constexpr bool are_equivalent_kinds(VerdictKind left, VerdictKind right) {
  return left == right || (is_wrong_value(left) && is_wrong_value(right));
}

/// Throws InputError.
VerdictKind parse_kind(std::string_view name);

/// The `detail` of a case that is skipped because it would trigger a known fault.
inline constexpr std::string_view kSuppressed = "muted";

inline constexpr std::int64_t kMismatchMapSize = 16;

struct Verdict {
  VerdictKind kind = VerdictKind::pass;
  Status status = Status::success;
  std::size_t call = 0;  ///< The index of the call in the case.
  std::string operand;   ///< The operand that has wrong values or unexpected writes.
  std::string detail;
  std::string expected, actual;
  std::vector<std::string> picture;  ///< The mismatch map: rows of `.` and `#`, where `#` marks wrong values.

  bool is_vacuous = false;     ///< No output value could have failed the check.
  double max_error_ratio = 0;  ///< The maximum ratio of an error to its bound.
  std::vector<std::string> kernels;
  std::string algorithm;  ///< The cuBLASLt configuration that ran, as the keys that select it.
  double seconds = 0;
  FatalCause cause;               ///< Set if the kind is fatal.
  bool is_inexpressible = false;  ///< The target cannot express the call, regardless of the library.
};

inline Verdict skipped_verdict(std::string reason) {
  Verdict verdict;
  verdict.kind = VerdictKind::skipped;
  verdict.detail = std::move(reason);
  return verdict;
}
inline Verdict suppressed_verdict() { return skipped_verdict(std::string(kSuppressed)); }

/// The criteria for attributing a verdict to a known bug. An empty member matches every verdict.
struct MatchCriteria {
  std::string kernel;   ///< A substring of one of the kernel names.
  std::string operand;  ///< A prefix of `Verdict::operand`.

  std::vector<std::string> causes;  ///< A fatal verdict must have one of these as its cause's name.
  Access access = Access::unknown;  ///< A fatal verdict must not have the other kind of access.

  [[nodiscard]] bool matches(const Verdict& verdict) const;
  bool operator==(const MatchCriteria&) const = default;
};

/// The properties that two failures must share to be duplicates.
struct FailureSignature {
  VerdictKind kind;
  Status status;
  bool is_side_output;
  std::string cause;  ///< The name of a fatal verdict's cause.
  auto operator<=>(const FailureSignature&) const = default;
};

/// Equivalent kinds (see `are_equivalent_kinds`) give the same signature.
FailureSignature get_failure_signature(const Verdict& verdict);
std::string describe(const FailureSignature& signature);

}  // namespace gemmfuzz
