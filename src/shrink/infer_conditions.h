#pragma once

#include <map>

#include "model/filter.h"

namespace gemmfuzz {

/// Maps each value of one key to whether the call failed.
using OutcomeByValue = std::map<Value, bool>;

/// Returns the simplest modulus condition and upper limit that fit `samples` of an integer key.
std::vector<Condition> fit_numbers(const Key& key, const OutcomeByValue& samples);

/// Returns a condition that lists the failing or the passing values, whichever are fewer, or none if no value passes.
std::vector<Condition> fit_values(const Key& key, const OutcomeByValue& samples, Value modulus = 0);

}  // namespace gemmfuzz
