#include "results/run_statistics.h"

#include <algorithm>

#include "model/layout.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

template <typename Item, std::size_t size>
void add_elementwise(std::array<Item, size>& to, const std::array<Item, size>& from) {
  for (std::size_t index = 0; index < size; ++index) to[index] += from[index];
}

}  // namespace

void CaseCounts::count(const Verdict& verdict) {
  ++(is_checked(verdict.kind) ? checked : verdict.kind == VerdictKind::unsupported ? unsupported : skipped);
  if (verdict.kind == VerdictKind::pass && verdict.is_vacuous) ++weak;
  if (verdict.kind == VerdictKind::skipped && verdict.detail == kSuppressed) ++suppressed;
}

CaseCounts& CaseCounts::operator+=(const CaseCounts& other) {
  checked += other.checked;
  unsupported += other.unsupported;
  skipped += other.skipped;
  weak += other.weak;
  suppressed += other.suppressed;
  return *this;
}

void RunStatistics::count(const TestCase& calls, const Verdict& verdict, Profile profile) {
  const Call& call = calls[verdict.call];
  by_operation[static_cast<std::size_t>(call.op)][static_cast<std::size_t>(call.type)].count(verdict);
  by_profile[static_cast<std::size_t>(profile)].count(verdict);
  if (!is_checked(verdict.kind) || profile == Profile::invalid) return;
  const auto bits = static_cast<std::size_t>(bit_count(std::max({call.m, call.n, call.k, call.batch})));
  ++by_size[std::min(bits, kSizeBucketCount - 1)];
  if (verdict.kind == VerdictKind::pass && verdict.max_error_ratio > 0) {
    ++error_ratio_histogram[static_cast<std::size_t>(std::min(verdict.max_error_ratio, 0.999) *
                                                     kErrorRatioBucketCount)];
  }
  if (get_problem_size(call).has_output()) work += count_multiply_adds(call);
}

RunStatistics& RunStatistics::operator+=(const RunStatistics& other) {
  for (std::size_t op = 0; op < kOpCount; ++op) add_elementwise(by_operation[op], other.by_operation[op]);
  add_elementwise(by_profile, other.by_profile);
  add_elementwise(by_size, other.by_size);
  add_elementwise(error_ratio_histogram, other.error_ratio_histogram);
  work += other.work;
  return *this;
}

CaseCounts RunStatistics::total() const {
  CaseCounts sum;
  for (const CaseCounts& counts : by_profile) sum += counts;
  return sum;
}

}  // namespace gemmfuzz
