#include "executor/thread_record.h"

#include <algorithm>

namespace gemmfuzz {

void ThreadRecord::begin(std::span<const IndexedCase> cases) {
  std::int64_t count = count_;
  for (const auto& [number, calls] : cases) {
    for (const Call& call : calls) slots_[static_cast<std::size_t>(count++ % kHistoryLength)] = {call, number};
  }
  count_ = count;
}

std::vector<IndexedCase> ThreadRecord::in_flight() const {
  std::vector<IndexedCase> cases;
  for (std::int64_t index = std::max(first_in_flight_.load(), count_ - kHistoryLength); index < count_; ++index) {
    const HistoryEntry& slot = slots_[static_cast<std::size_t>(index % kHistoryLength)];
    if (cases.empty() || cases.back().number != slot.number) cases.push_back({slot.number, {}});
    cases.back().calls.push_back(slot.call);
  }
  return cases;
}

TestCase ThreadRecord::get_history_before(std::int64_t number) const {
  TestCase calls;
  for (std::int64_t index = std::max<std::int64_t>(count_ - kHistoryLength, 0); index < count_; ++index) {
    const HistoryEntry& slot = slots_[static_cast<std::size_t>(index % kHistoryLength)];
    if (slot.number == number) break;
    calls.push_back(slot.call);
  }
  return calls;
}

}  // namespace gemmfuzz
