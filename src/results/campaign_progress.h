#pragma once

#include <cstdint>
#include <string_view>

namespace gemmfuzz {

struct CampaignProgress {
  double seconds;
  std::int64_t checked, kernels, findings, new_findings;
  std::string_view activity;
};

}  // namespace gemmfuzz
