#include "bench/cliffs.h"

#include <fmt/ranges.h>

#include <ranges>

#include "fuzz/generator/distributions.h"
#include "fuzz/generator/random_source.h"
#include "model/contract.h"
#include "model/edit.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr double kCliffRatio = 1.5;
constexpr double kCandidateRatio = 1.1;

/// The multiples to which m, n and k are rounded up.
using Padding = std::array<std::int64_t, 3>;
std::array<const Key*, 3> get_padded_keys() {
  return {&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>()};
}

Call pad_call(Call call, const Padding& units) {
  for (std::size_t axis = 0; axis < units.size(); ++axis) {
    const Key& key = *get_padded_keys()[axis];
    call = edited(call, key, round_up(key.get(call), units[axis]));
  }
  return call;
}

/// Returns a cliff if `slow` takes over `ratio` times as long as `fast` in two timings, made in opposite orders.
std::optional<PerformanceCliff> confirm_cliff(const Call& slow, const Call& fast, double ratio,
                                              const TimingFunction& timer) {
  if (slow == fast) return std::nullopt;
  PerformanceCliff cliff{slow, fast, timer(slow), timer(fast), {}};
  const auto exceeds_ratio = [&] { return cliff.fast_seconds > 0 && cliff.slow_seconds > ratio * cliff.fast_seconds; };
  if (!exceeds_ratio()) return std::nullopt;
  cliff.fast_seconds = timer(fast);
  cliff.slow_seconds = timer(slow);
  return exceeds_ratio() ? std::optional(cliff) : std::nullopt;
}

/// Lowers each unit for as long as the call stays nearly as fast.
Padding minimize_padding(const PerformanceCliff& cliff, Padding units, const TimingFunction& timer) {
  const double max_seconds = cliff.fast_seconds + (cliff.slow_seconds - cliff.fast_seconds) / 10;
  for (std::int64_t& unit : units) {
    const std::int64_t max_unit = unit;
    const Call before = pad_call(cliff.slow, units);
    for (unit = 1; unit < max_unit; unit *= 2) {
      const Call candidate = pad_call(cliff.slow, units);
      const double seconds = candidate == before ? cliff.fast_seconds : timer(candidate);
      if (seconds > 0 && seconds <= max_seconds) break;
    }
  }
  return units;
}

/// Halves each size, preserving its remainder, while most of the slowdown remains.
PerformanceCliff shrink_cliff(PerformanceCliff cliff, const Padding& units, const TimingFunction& timer) {
  constexpr std::int64_t kRemainderModulus = 64;
  const double ratio = std::max(kCliffRatio, 0.6 * cliff.slow_seconds / cliff.fast_seconds);
  for (const Key* key : get_padded_keys()) {
    for (Value size = key->get(cliff.slow); size >= 2 * kRemainderModulus; size = key->get(cliff.slow)) {
      const Call smaller = edited(cliff.slow, *key, round_down(size / 2, kRemainderModulus) + size % kRemainderModulus);
      const std::optional<PerformanceCliff> confirmed = confirm_cliff(smaller, pad_call(smaller, units), ratio, timer);
      if (!confirmed) break;
      cliff = *confirmed;
    }
  }
  return cliff;
}

std::string format_mitigation(const Padding& units) {
  std::vector<std::string> parts;
  for (const auto& [key, unit] : std::views::zip(get_padded_keys(), units)) {
    if (unit > 1) parts.push_back(fmt::format("{} to a multiple of {}", key->name, unit));
  }
  return fmt::format("pad {}", fmt::join(parts, ", "));
}

}  // namespace

std::optional<PerformanceCliff> find_padding_cliff(const Call& call, const TimingFunction& timer) {
  for (const std::int64_t max_unit : {16, 256}) {
    // Each size grows by at most an eighth, or to the next multiple of 16.
    Padding units{};
    std::ranges::transform(get_padded_keys(), units.begin(), [&](const Key* key) {
      return key->applies(call) ? std::clamp<std::int64_t>((1LL << bit_count(key->get(call))) / 16, 16, max_unit) : 1;
    });
    const std::optional<PerformanceCliff> wide = confirm_cliff(call, pad_call(call, units), kCliffRatio, timer);
    if (!wide) continue;
    units = minimize_padding(*wide, units, timer);
    const std::optional<PerformanceCliff> minimal = confirm_cliff(call, pad_call(call, units), kCliffRatio, timer);
    if (!minimal) continue;
    PerformanceCliff cliff = shrink_cliff(*minimal, units, timer);
    cliff.mitigation = format_mitigation(units);
    return cliff;
  }
  return std::nullopt;
}

std::optional<PerformanceCliff> find_better_candidate(const Call& call, const TimingFunction& timer) {
  constexpr std::int64_t kCandidates = 8;
  if (call.op != Op::lt || call.algo_id != kNoAlgoId || call.heuristic != 0 || call.tweak != 0) return std::nullopt;
  Call best = call;
  double best_seconds = timer(call);
  for (Call other = call; ++other.heuristic < kCandidates;) {
    if (const double seconds = timer(other); seconds > 0 && seconds < best_seconds)
      std::tie(best, best_seconds) = std::tie(other, seconds);
  }
  std::optional<PerformanceCliff> cliff = confirm_cliff(call, best, kCandidateRatio, timer);
  if (cliff) cliff->mitigation = fmt::format("take the heuristic's candidate {}, counting from 0", best.heuristic);
  return cliff;
}

std::optional<Call> generate_basic_gemm(std::uint64_t seed, std::int64_t case_index, std::int64_t max_size,
                                        bool is_blas_only, const Filter& only) {
  constexpr int kAttempts = 10'000;
  RandomSource rng(make_random_source(seed, 0, case_index));
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Op op = is_blas_only ? Op::gemm : rng.sample_one_of({Op::gemm, Op::lt});
    const TypeCombination types = rng.sample_element(get_type_combinations());
    const auto size = [&] { return std::max(sample_size(rng, max_size), sample_size(rng, max_size)); };
    const Call call =
        edited(with_signature(edited({}, get_key<&Call::op>(), static_cast<Value>(op)), types),
               std::array{KeyAssignment{&get_key<&Call::transa>(), rng.sample_between(0, 1)},
                          KeyAssignment{&get_key<&Call::transb>(), rng.sample_between(0, 1)},
                          KeyAssignment{&get_key<&Call::m>(), size()}, KeyAssignment{&get_key<&Call::n>(), size()},
                          KeyAssignment{&get_key<&Call::k>(), size()}});
    const bool has_default_types =
        types.out == get_default_output_type(types.a) &&
        (types.compute == get_default_compute_type(types.a, types.out) || types.compute == ComputeType::fast_tf32);
    const bool is_desired = (has_default_types && !is_complex(types.a)) || !only.conditions.empty();
    if (is_desired && only.matches(call) && is_documented(is_blas_only ? Op::gemv : op, types) &&
        !evaluate_contract(call, {}).misses_requirement)
      return call;
  }
  return std::nullopt;
}

}  // namespace gemmfuzz
