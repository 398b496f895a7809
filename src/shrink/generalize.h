#pragma once

#include <functional>
#include <optional>

#include "model/filter.h"
#include "shrink/shrink.h"

namespace gemmfuzz {

enum class Outcome : std::uint8_t {
  fails,
  passes,
  untestable,  ///< The call is undefined, is rejected, or fails with another signature.
  unknown,     ///< The deadline has passed. The call is excluded from the filter.
};
using CallPredicate = std::function<Outcome(const Call&)>;

/// The conditions under which a shrunk failure occurs.
struct Generalization {
  Filter region;  ///< The calls expected to fail the same way, inferred one key at a time.
  std::optional<Call> nearest_passing;
};

/// Varies each key of `shrunk`. `ShrinkMode::crash` runs few failing calls and so assumes more: it treats the keys in
/// which `original` differs as irrelevant.
Generalization explain(const Call& shrunk, const Call& original, const CallPredicate& predicate, ShrinkMode mode);

}  // namespace gemmfuzz
