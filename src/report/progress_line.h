#pragma once

#include "results/campaign_progress.h"

namespace gemmfuzz {

/// A status line that is redrawn during a run. It is shown only if standard error is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const CampaignProgress& progress);

 private:
  bool is_terminal_;
  double last_update_seconds_ = 0;
  std::string activity_;
};

}  // namespace gemmfuzz
