#include "analysis/failure_queue.h"

#include <fmt/format.h>

#include <algorithm>

#include "findings/kernel_name.h"
#include "model/contract.h"
#include "model/keys.h"

namespace gemmfuzz {

void FailureQueue::add(Failure failure) {
  constexpr std::size_t kMaxBucketSize = 16;
  const Call& call = failure.calls[failure.verdict.call];
  BucketKey bucket_key{fmt::format("{} {} {}", describe(get_failure_signature(failure.verdict)), get_family(call.op),
                                   info(call.type).name),
                       {}};
  bucket_key.kernels = is_invalid_or_empty(call)
                           ? std::string(kRuleNames[static_cast<std::size_t>(get_violated_rule(call))])
                           : get_first_kernel_family(failure.verdict);
  std::deque<Failure>& queue = buckets_[bucket_key];
  if (queue.size() < kMaxBucketSize) {
    queue.push_back(std::move(failure));
  } else {
    ++overflow_count_;
  }
}

void FailureQueue::erase_if(const std::function<bool(const Failure&)>& is_explained) {
  for (auto& [bucket_key, queue] : buckets_) std::erase_if(queue, is_explained);
  std::erase_if(buckets_, [](const auto& entry) { return entry.second.empty(); });
}

std::int64_t FailureQueue::get_analysis_count(const BucketKey& bucket_key) const {
  const auto found = analysis_counts_.find(bucket_key.signature_and_routine);
  return found == analysis_counts_.end() ? 0 : found->second;
}

bool FailureQueue::has_unanalyzed_bucket() const {
  return std::ranges::any_of(buckets_, [&](const auto& entry) { return get_analysis_count(entry.first) == 0; });
}

Failure FailureQueue::take() {
  const auto next_bucket = std::ranges::min_element(buckets_, {}, [&](const auto& entry) {
    // A silent wrong result matters more than a wrong status.
    return std::pair(get_analysis_count(entry.first), !is_wrong_value(entry.second.front().verdict.kind));
  });
  ++analysis_counts_[next_bucket->first.signature_and_routine];
  Failure failure = std::move(next_bucket->second.front());
  next_bucket->second.pop_front();
  if (next_bucket->second.empty()) buckets_.erase(next_bucket);
  return failure;
}

std::vector<Failure> FailureQueue::take_all() {
  std::vector<Failure> failures;
  for (auto& [bucket_key, queue] : buckets_) {
    failures.push_back(std::move(queue.front()));
    overflow_count_ += std::ssize(queue) - 1;
  }
  buckets_.clear();
  return failures;
}

}  // namespace gemmfuzz
