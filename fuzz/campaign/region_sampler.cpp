#include "fuzz/campaign/region_sampler.h"

#include <algorithm>

#include "support/clock.h"

namespace gemmfuzz {
namespace {

constexpr double kMaxTimeFraction = 0.1;
/// On a GPU, sampling may terminate one worker at the start of a run and one more in each interval of this length.
constexpr double kSecondsPerLostWorker = 20;

}  // namespace

bool RegionSampler::may_hang(const Call& call) const {
  return std::ranges::any_of(analyzer_->dedup_rules(), [&](const DedupRule& rule) {
    return rule.signature.kind == VerdictKind::hang && rule.filter.matches(call);
  });
}

bool RegionSampler::corrupts_library_state(const Call& call) const {
  return std::ranges::any_of(analyzer_->known_issues(), [&](const KnownIssue& issue) {
    return issue.corrupts_library_state &&
           std::ranges::any_of(issue.filters, [&](const Filter& filter) { return filter.matches(call); });
  });
}

void RegionSampler::add_sample(Sample sample) { regions_[sample.finding].pending = std::move(sample.calls); }

std::optional<RegionSampler::Sample> RegionSampler::take_sample(double run_seconds) {
  const bool is_gpu = executor_->target_info().is_gpu();
  if (seconds_ > kMaxTimeFraction * run_seconds ||
      (is_gpu && static_cast<double>(lost_worker_count_) * kSecondsPerLostWorker > run_seconds))
    return std::nullopt;
  const auto is_ready = [](const Region& region) { return region.pending && !region.is_closed; };
  for (auto& [finding, region] : regions_)
    region.is_closed |= is_gpu && region.pending && may_hang(region.pending->back());
  const auto next = std::ranges::min_element(
      regions_, {}, [&](const auto& entry) { return std::pair(!is_ready(entry.second), entry.second.seconds); });
  if (next == regions_.end() || !is_ready(next->second)) return std::nullopt;
  return Sample{next->first, std::exchange(next->second.pending, std::nullopt).value_or(TestCase())};
}

Verdict RegionSampler::check_sample(const Sample& sample, double start_time) {
  const Verdict verdict = executor_->check(sample.calls);
  const bool is_worker_lost =
      is_fatal(verdict.kind) || may_set_cuda_last_error(verdict.status) || corrupts_library_state(sample.calls.back());
  if (is_worker_lost) executor_->restart_worker();
  ++sample_count_;
  lost_worker_count_ += is_worker_lost ? 1 : 0;
  Region& region = regions_[sample.finding];
  region.is_closed = is_worker_lost && executor_->target_info().is_gpu();
  region.seconds += now() - start_time;
  seconds_ += now() - start_time;
  return verdict;
}

}  // namespace gemmfuzz
