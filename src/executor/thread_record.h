#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "executor/crash_record.h"
#include "model/call.h"

namespace gemmfuzz {

inline constexpr int kMaxThreadCount = 256;

/// A case and its index in a campaign.
struct IndexedCase {
  std::int64_t number;
  TestCase calls;
};

/// One thread's current and recent calls, in shared memory that the supervisor can read after the worker exits.
class ThreadRecord {
 public:
  static constexpr std::int64_t kHistoryLength = 128;

  /// Marks `cases` as in flight.
  void begin(std::span<const IndexedCase> cases);
  /// Marks the cases in flight as complete, after their verdicts have been recorded.
  void end() { first_in_flight_ = count_.load(); }
  /// The time by which the calls in progress must return; 0 if there are none.
  std::atomic<double> deadline;

  /// The length of the timeout that ends at `deadline`.
  std::atomic<double> timeout_seconds;
  /// The first operands of the calls in progress, on a target whose operands are in host memory.
  std::array<OperandRange, 32> operands;
  std::size_t operand_count;

  [[nodiscard]] bool is_past_deadline(double time) const {
    const double current_deadline = deadline;
    return current_deadline != 0 && current_deadline < time;
  }
  [[nodiscard]] bool is_busy() const { return first_in_flight_ != count_; }
  [[nodiscard]] std::vector<IndexedCase> in_flight() const;
  /// Returns the most recent calls before those of case `number`, oldest first.
  [[nodiscard]] TestCase get_history_before(std::int64_t number) const;

 private:
  struct HistoryEntry {
    Call call;
    std::int64_t number;
  };

  std::atomic<std::int64_t> count_, first_in_flight_;
  std::array<HistoryEntry, kHistoryLength> slots_;
};

struct ThreadRecordTable {
  std::array<ThreadRecord, kMaxThreadCount> threads;
  std::atomic<int> thread_count;
  /// Set while a thread is past its deadline. The others then start no work, so that they cannot delay it.
  std::atomic<bool> is_timeout_pending;
  CrashRecord crash;

  [[nodiscard]] std::span<const ThreadRecord> active() const {
    return std::span(threads).first(static_cast<std::size_t>(thread_count));
  }
};

}  // namespace gemmfuzz
