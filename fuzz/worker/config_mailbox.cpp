#include "fuzz/worker/config_mailbox.h"

#include "support/ranges.h"

namespace gemmfuzz {

void ConfigMailbox::post(FuzzWorkerConfig config) {
  const std::scoped_lock lock(mutex_);
  append_all(requeued_cases_, config.requeued_cases);
  config_ = std::make_shared<const FuzzWorkerConfig>(std::move(config));
  changed_.notify_all();
}

std::shared_ptr<const FuzzWorkerConfig> ConfigMailbox::get_config() {
  const std::scoped_lock lock(mutex_);
  return is_drained() ? nullptr : config_;
}

void ConfigMailbox::wait_for_change(const std::shared_ptr<const FuzzWorkerConfig>& stale) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return config_ != stale || is_drained(); });
}

std::optional<IndexedCase> ConfigMailbox::pop_requeued_case() {
  const std::scoped_lock lock(mutex_);
  if (requeued_cases_.empty()) return std::nullopt;
  IndexedCase last = std::move(requeued_cases_.back());
  requeued_cases_.pop_back();
  if (is_drained()) changed_.notify_all();
  return last;
}

void ConfigMailbox::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

}  // namespace gemmfuzz
