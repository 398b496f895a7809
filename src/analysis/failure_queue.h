#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "analysis/failure.h"

namespace gemmfuzz {

/// Failures awaiting analysis. They are bucketed by signature, operation family, type and kernel family or violated
/// rule, so that many failures in one bucket neither exhaust memory nor delay another bucket.
class FailureQueue {
 public:
  void add(Failure failure);
  /// Removes the failures for which `is_explained` returns true.
  void erase_if(const std::function<bool(const Failure&)>& is_explained);

  [[nodiscard]] bool is_empty() const { return buckets_.empty(); }
  /// Returns whether a queued failure has a signature not yet analyzed for its operation family and type.
  [[nodiscard]] bool has_unanalyzed_bucket() const;
  /// Removes and returns a failure from the least analyzed bucket. The queue must not be empty.
  Failure take();
  /// Returns one failure from each bucket, and empties the queue.
  std::vector<Failure> take_all();
  /// Returns the number of failures dropped by a full bucket or by `take_all`.
  [[nodiscard]] std::int64_t overflow() const { return overflow_count_; }

 private:
  struct BucketKey {
    std::string signature_and_routine;  ///< Signature, operation family and type.
    std::string kernels;
    auto operator<=>(const BucketKey&) const = default;
  };
  [[nodiscard]] std::int64_t get_analysis_count(const BucketKey& bucket_key) const;

  std::map<BucketKey, std::deque<Failure>> buckets_;
  std::map<std::string, std::int64_t> analysis_counts_;
  std::int64_t overflow_count_ = 0;
};

}  // namespace gemmfuzz
