#pragma once

#include "findings/corpus_entry.h"

namespace gemmfuzz {

/// One bug, as observed by one run.
struct Finding {
  CorpusEntry entry;
  fs::path path;            ///< Empty if the entry could not be stored.
  std::string known_issue;  ///< The known issue's id; empty for a new finding.
  std::int64_t hits = 1;
  double found_at = 0;  ///< Seconds since the start of the run.
  bool was_replayed = false;
  std::optional<double> drawn_at;  ///< The time at which a generated case first triggered it.

  void record_generation_time(double seconds) { drawn_at = std::min(drawn_at.value_or(seconds), seconds); }
  [[nodiscard]] bool is_new() const { return known_issue.empty(); }
};

/// Returns whether findings of two runs are duplicates, as far as can be determined without executing them.
bool are_duplicates(const Finding& left, const Finding& right);

}  // namespace gemmfuzz
