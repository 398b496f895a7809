#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "fuzz/worker/worker_protocol.h"

namespace gemmfuzz {

/// Holds the supervisor's latest configuration and the requeued cases for all threads of a worker.
class ConfigMailbox {
 public:
  void post(FuzzWorkerConfig config);
  /// Returns null once the mailbox is closed and no requeued case is left.
  std::shared_ptr<const FuzzWorkerConfig> get_config();
  /// Waits until the configuration differs from `stale`, or the mailbox is closed and has no requeued case.
  void wait_for_change(const std::shared_ptr<const FuzzWorkerConfig>& stale);
  std::optional<IndexedCase> pop_requeued_case();
  void close();

 private:
  [[nodiscard]] bool is_drained() const { return is_closed_ && requeued_cases_.empty(); }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const FuzzWorkerConfig> config_;
  std::vector<IndexedCase> requeued_cases_;
  bool is_closed_ = false;
};

}  // namespace gemmfuzz
