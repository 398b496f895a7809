#pragma once

#include <optional>
#include <string>

#include "model/verdict.h"
#include "support/file_descriptor.h"

namespace gemmfuzz {

/// The outcome of one case, in two bytes. All zeros means that it was not run.
class CaseOutcome {
 public:
  CaseOutcome() = default;
  CaseOutcome(VerdictKind kind, std::optional<std::size_t> finding)
      : bits_(static_cast<std::uint16_t>((finding ? *finding + 1 : 0) * kKindCount + static_cast<std::size_t>(kind) +
                                         1)) {}

  [[nodiscard]] VerdictKind kind() const {
    return bits_ == 0 ? VerdictKind::skipped : static_cast<VerdictKind>((bits_ - 1U) % kKindCount);
  }
  /// Returns the index of the case's finding in the run's findings.
  [[nodiscard]] std::optional<std::size_t> finding() const {
    return bits_ < kKindCount ? std::nullopt : std::optional(bits_ / kKindCount - 1);
  }

 private:
  static constexpr std::size_t kKindCount = 16;
  std::uint16_t bits_ = 0;
};

/// The outcome of every case of an unguided campaign, by its index in the shard. Any number of threads and processes
/// may write.
class OutcomeFile {
 public:
  /// An empty path records nothing.
  explicit OutcomeFile(const std::string& path);
  /// Throws std::system_error.
  void record(std::int64_t case_index, CaseOutcome outcome) const;

  /// Resizes the file to `case_count` records, so that a truncated copy can be detected.
  void set_case_count(std::int64_t case_count) const;

 private:
  FileDescriptor file_;
};

}  // namespace gemmfuzz
