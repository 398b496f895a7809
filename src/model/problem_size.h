#pragma once

#include "model/call.h"

namespace gemmfuzz {

/// The size of a call as `batch` products of a `rows` x `depth` matrix and a `depth` x `columns` matrix.
struct ProblemSize {
  std::int64_t rows, columns, depth, batch;
  [[nodiscard]] bool has_output() const { return rows > 0 && columns > 0 && batch > 0; }
};
ProblemSize get_problem_size(const Call& call);

/// Returns the total over all groups.
double count_multiply_adds(const Call& call);

/// Returns group `group` of a grouped call as a single-group call. An ungrouped call is its own group 0.
Call get_group(const Call& call, std::int64_t group);

}  // namespace gemmfuzz
