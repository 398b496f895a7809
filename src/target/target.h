#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/layout.h"
#include "model/status.h"
#include "model/target_info.h"
#include "oracle/region_table.h"
#include "target/virtual_memory.h"

namespace gemmfuzz {

/// The buffers of a call, null for absent operands. For a grouped call, A, B and D are those of group 0.
struct OperandPointers {
  std::array<std::byte*, kRoleCount> by_role{};

  [[nodiscard]] std::byte*& operator[](OperandRole role) { return by_role[static_cast<std::size_t>(role)]; }
  [[nodiscard]] std::byte* operator[](OperandRole role) const { return by_role[static_cast<std::size_t>(role)]; }
};

/// Sets the pointers that `call` derives from A's: a B in the same buffer, and a placeholder for C.
inline void set_aliased_pointers(OperandPointers& pointers, const Call& call) {
  if (has_aliased_inputs(call))
    pointers[OperandRole::b] = pointers[OperandRole::a] + call.offset_b * get_size(call.type);
  if (call.c_pointer == CPointer::a) pointers[OperandRole::c] = pointers[OperandRole::a];
}

struct CallResult {
  Status status = Status::success;
  std::string unsupported_reason;       ///< The missing feature, if the target could not call the library.
  bool is_heuristic_algorithm = false;  ///< The heuristic returned the algorithm, so the library must support it.
  std::string algorithm;
  std::vector<std::string> kernels;
  bool was_suppressed = false;
  bool is_inexpressible = false;  ///< The target cannot express the call, regardless of the library.

  static CallResult absent(std::string what) { return {Status::not_supported, std::move(what), false, {}, {}}; }
  static CallResult reject_inexpressible(std::string_view reason) {
    return {.status = Status::not_supported, .unsupported_reason = std::string(reason), .is_inexpressible = true};
  }
  static CallResult of(Status status) { return {status, {}, false, {}, {}}; }
};

/// A kernel faulted. This invalidates every `ExecutionContext` of the process, whichever one caused it.
struct DeviceFault : std::runtime_error {
  DeviceFault(const std::string& message, std::string name)
      : std::runtime_error(message), error_name(std::move(name)) {}
  std::string error_name;  ///< Such as "cudaErrorIllegalAddress".
  CallResult last_answer;  ///< The last result of the context that detected the fault.
};

/// Returns true to suppress a call, given the algorithm that the library selected for it.
using LaunchFilter = std::function<bool(const Call&, const std::string& algorithm)>;

/// Issues a prepared call with the given operands.
using PreparedLaunch = std::function<Status(const OperandPointers&)>;

/// One thread's handles and streams. Operations execute in order, but only `verify` and `copy` synchronize.
class ExecutionContext {
 public:
  ExecutionContext() = default;
  ExecutionContext(const ExecutionContext&) = delete;
  ExecutionContext& operator=(const ExecutionContext&) = delete;
  virtual ~ExecutionContext() = default;

  virtual void fill(const RegionTable& table) = 0;
  virtual CallResult issue(const Call& call, const OperandPointers& pointers) = 0;
  virtual void set_launch_filter(const LaunchFilter& /*launch_filter*/) {}
  /// Discards the library state left by earlier calls. It waits for every context.
  virtual void recreate_handle() {}
  /// Starts the device work that `verify` waits for.
  virtual void enqueue_verification() {}
  /// Returns one result for each region of `table`, which must be the table last passed to `fill`.
  virtual std::vector<VerificationResult> verify(const RegionTable& table) = 0;
  /// `to` and `from` may each be host or device memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// Performs the one-time setup for issuing `call` repeatedly. `call` must be known to pass.
  virtual PreparedLaunch prepare(const Call& call, const OperandPointers& pointers) = 0;
  /// Returns the seconds that the device (the host, for a CPU target) spends on the calls that `work` issues.
  virtual double time(const std::function<void()>& work) = 0;
  /// Keeps the device (the host, for a CPU target) busy for `seconds`.
  virtual void idle(double seconds) = 0;
};

/// A library under test, with the memory it works on.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  [[nodiscard]] virtual const TargetInfo& target_info() const = 0;
  virtual VirtualMemory& pages() = 0;
  /// Returns the size of the last-level cache.
  [[nodiscard]] virtual std::int64_t cache_bytes() const = 0;
  /// Must be called on the thread that will use the context.
  virtual std::unique_ptr<ExecutionContext> create_context() = 0;
};

}  // namespace gemmfuzz
