#pragma once

#include <cstdint>
#include <vector>

namespace gemmfuzz {

struct CoverageSample {
  double seconds = 0;
  std::int64_t kernels = 0, cases = 0;
};

/// Evenly spaced coverage samples. The interval doubles as needed, so a run of any length has fewer than 512.
class KernelTimeline {
 public:
  [[nodiscard]] bool is_due(double seconds) const {
    return points_.empty() || seconds >= points_.back().seconds + step_;
  }

  void add(const CoverageSample& point) {
    constexpr std::size_t kMaxPoints = 512;
    points_.push_back(point);
    if (points_.size() < kMaxPoints) return;
    for (std::size_t index = 0; index < kMaxPoints / 2; ++index) points_[index] = points_[2 * index + 1];
    points_.resize(kMaxPoints / 2);
    step_ *= 2;
  }

  [[nodiscard]] const std::vector<CoverageSample>& points() const { return points_; }

 private:
  std::vector<CoverageSample> points_;
  double step_ = 0.25;
};

}  // namespace gemmfuzz
