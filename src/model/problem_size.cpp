#include "model/problem_size.h"

#include <algorithm>

#include "model/layout.h"
#include "support/integer_math.h"

namespace gemmfuzz {

ProblemSize get_problem_size(const Call& call) {
  if (!is_gemv(call.op)) return {call.m, call.n, call.k, call.batch};
  return call.transa == Transpose::n ? ProblemSize{call.m, 1, call.n, call.batch}
                                     : ProblemSize{call.n, 1, call.m, call.batch};
}

double count_multiply_adds(const Call& call) {
  double multiply_add_count = 0;
  for (std::int64_t group = 0; group < call.groups; ++group) {
    const ProblemSize size = get_problem_size(get_group(call, group));
    double product = is_complex(call.type) ? 4 : 1;
    for (const std::int64_t factor : {size.rows, size.columns, size.depth, size.batch}) {
      product *= static_cast<double>(std::max<std::int64_t>(factor, 1));
    }
    multiply_add_count += product;
  }
  return multiply_add_count;
}

Call get_group(const Call& call, std::int64_t group) {
  Call part = call;
  part.groups = 1;
  if (group % 2 == 1) {
    part.m = call.m2;
    part.n = call.n2;
    part.k = call.k2;
    part.batch = call.batch2;
    part.transa = call.transa2;
    part.transb = call.transb2;
    part.alpha = call.alpha2;
    part.beta = call.beta2;
    // Odd groups use the smallest leading dimensions that keep the alignment of those of even groups.
    const auto repack = [&](OperandRole role, std::int64_t& ld, std::int64_t& stride) {
      const StorageShape stored = stored_shape(part, role);
      ld = round_up(std::max<std::int64_t>(stored.length, 1), get_alignment(ld, 16));
      stride = round_up(saturating_multiply(ld, stored.lines), 16);
    };
    repack(OperandRole::a, part.lda, part.stride_a);
    repack(OperandRole::b, part.ldb, part.stride_b);
    repack(OperandRole::d, part.ldc, part.stride_c);
  }
  part.seed += group;
  return part;
}

}  // namespace gemmfuzz
