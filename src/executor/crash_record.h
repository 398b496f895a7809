#pragma once

// The crash state that a worker writes to shared memory, from which the supervisor locates the fault.

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "model/verdict.h"

namespace gemmfuzz {

/// The host addresses of one operand of a call in progress.
struct OperandRange {
  std::array<char, 12> name;
  std::int64_t start, end;
  std::int64_t element_bytes;
};

/// The state of the first thread that received a fault signal.
struct CrashRecord {
  std::atomic<bool> is_claimed;
  std::int64_t data_address;
  Access access;
  std::array<char, 64> module_name;
  std::int64_t module_offset;
};

/// Installs handlers that fill `record` and then let the signal end the process.
void install_crash_handlers(CrashRecord& record);

/// Returns the verdict for a worker that `signal_number` ended while the library had `operands`.
Verdict make_crash_verdict(int signal_number, const CrashRecord& record, std::span<const OperandRange> operands);

}  // namespace gemmfuzz
