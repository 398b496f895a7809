#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "support/clock.h"

namespace gemmfuzz {

/// The stages of a fuzzing thread. On a GPU, `filling` and `calling` only enqueue work, and `waiting` includes its run.
enum class PipelineStage : std::uint8_t { idle, drawing, oracle, memory, filling, calling, waiting, judging };
inline constexpr std::array<std::string_view, 8> kStageNames = {"idle",    "drawing", "oracle",  "memory",
                                                                "filling", "calling", "waiting", "judging"};
using StageSeconds = std::array<double, kStageNames.size()>;

/// Accumulates the time that one thread spends in each stage.
class StageProfiler {
 public:
  void enter(PipelineStage stage) {
    const double time = now();
    seconds_[static_cast<std::size_t>(std::exchange(stage_, stage))] += time - std::exchange(since_, time);
  }
  [[nodiscard]] const StageSeconds& seconds() const { return seconds_; }

 private:
  StageSeconds seconds_{};
  PipelineStage stage_ = PipelineStage::idle;
  double since_ = now();
};

}  // namespace gemmfuzz
