#pragma once

#include <string>

#include "model/call.h"
#include "model/verdict.h"

namespace gemmfuzz {

/// A case that failed once and has not been analyzed.
struct Failure {
  TestCase calls;
  Verdict verdict;
  std::string history;  ///< The preceding calls of its thread, as a case line.
  double found_at = 0;
  std::int64_t position = -1;  ///< Index among the shard's generated cases; -1 for any other case.
  /// For a sample of the suppressed cases, whose verdict is `skipped`: the index of the finding that suppresses it.
  std::size_t suppressed_by = 0;
};

}  // namespace gemmfuzz
