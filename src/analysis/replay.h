#pragma once

#include "executor/executor.h"
#include "findings/corpus_entry.h"

namespace gemmfuzz {

enum class ReplayStatus : std::uint8_t {
  passes,  ///< It passed when stored too, or was stored for another target.
  fixed,
  reproduced,
  fails,         ///< The signature differs from the entry's.
  inconclusive,  ///< Not run, or not with the entry's data or algorithm.
};

std::string_view to_string(ReplayStatus status);

struct ReplayResult {
  Verdict verdict;
  ReplayStatus standing;
};

/// Checks `entry`, repeating a flaky one until it fails or reaches its required run count.
Verdict check_until_failure(Executor& executor, const CorpusEntry& entry);

ReplayResult replay(Executor& executor, const CorpusEntry& entry);

}  // namespace gemmfuzz
