#pragma once

#include <span>
#include <string_view>

#include "model/filter.h"
#include "model/verdict.h"
#include "target/target.h"

namespace gemmfuzz {

/// A call intercepted before it reaches the real library.
struct InterceptedCall {
  ExecutionContext* context;
  Call call;
  OperandPointers pointers;
  const Call* previous;  ///< The context's previous call; null for its first.
  std::int64_t count;    ///< Number of earlier calls on this context that triggered the fault.

  [[nodiscard]] CallResult issue() const { return context->issue(call, pointers); }
};

/// A fault to inject, to show that the fuzzer detects it.
struct FaultDefinition {
  std::string_view name;
  VerdictKind kind;           ///< `crash` also covers `device_fault`.
  std::string_view trigger;   ///< A filter that selects the calls that fail.
  std::string_view smallest;  ///< The case that it should shrink to. An exponent's value depends on the seed.
  CallResult (*inject)(InterceptedCall&);
  bool meets_invalid_calls = false;  ///< The fault applies to invalid calls instead of valid, non-empty ones.
};

std::span<const FaultDefinition> faults();

struct InjectedFault {
  const FaultDefinition* fault;  ///< Null for `slowdown`, which adds a tenth to the time of timed calls.
  Filter trigger;
};

/// Parses `name`, or `name: filter` to override the trigger. Throws InputError.
InjectedFault parse_fault_spec(std::string_view text);

std::unique_ptr<Target> inject_fault(std::unique_ptr<Target> real, const InjectedFault& injected);

}  // namespace gemmfuzz
