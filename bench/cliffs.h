#pragma once

#include <functional>
#include <optional>

#include "model/filter.h"
#include "results/benchmark_results.h"

namespace gemmfuzz {

/// Measures a call's time in seconds, without caching; returns 0 if the call is skipped.
using TimingFunction = std::function<double(const Call&)>;

/// Tries slightly larger sizes. Confirms any cliff, minimizes its padding and shrinks it.
std::optional<PerformanceCliff> find_padding_cliff(const Call& call, const TimingFunction& timer);
/// Tries the later candidates of cuBLASLt's heuristic.
std::optional<PerformanceCliff> find_better_candidate(const Call& call, const TimingFunction& timer);

/// Generates case `case_index` of a cliff search: a basic GEMM with sizes up to `max_size`. Empty if `only` allows
/// none.
std::optional<Call> generate_basic_gemm(std::uint64_t seed, std::int64_t case_index, std::int64_t max_size,
                                        bool is_blas_only, const Filter& only);

}  // namespace gemmfuzz
