#include <algorithm>

#include "backends/naive/naive_target.h"
#include "model/type_combinations.h"

namespace gemmfuzz {
namespace {

bool has_valid_shape(const Call& call) {
  const auto is_known = [](Transpose op) { return static_cast<unsigned>(op) <= 2; };
  const auto is_valid_ld = [](std::int64_t ld, std::int64_t rows) { return ld >= 1 && ld >= rows; };
  if (std::min({call.m, call.n, call.k, call.batch}) < 0 || !is_known(call.transa) || !is_known(call.transb))
    return false;
  if (call.op == Op::lt) {
    return !has_aux(call.epilogue) ||
           (call.ld_aux >= call.m && call.ld_aux % (aux_is_mask(call.epilogue) ? 128 : 8) == 0);
  }
  const auto is_valid_matrix_ld = [&](std::int64_t ld, Transpose op, std::int64_t rows, std::int64_t columns) {
    return is_valid_ld(ld, (op == Transpose::n) == (call.layout == MemoryOrder::column) ? rows : columns);
  };
  if (is_gemv(call.op))
    return is_valid_matrix_ld(call.lda, Transpose::n, call.m, call.n) && call.incx != 0 && call.incy != 0;
  return is_valid_matrix_ld(call.lda, call.transa, call.m, call.k) &&
         is_valid_matrix_ld(call.ldb, call.transb, call.k, call.n) &&
         is_valid_matrix_ld(call.ldc, Transpose::n, call.m, call.n);
}

}  // namespace

Status check_arguments(const Call& call) {
  const bool has_known_algo =
      (call.algo >= -1 && call.algo < 24) || (call.algo >= 99 && call.algo < 116) || call.algo == 999;
  if (!has_valid_shape(call) || !has_valid_shape(get_group(call, call.groups > 1 ? 1 : 0)) ||
      call.null != NullArgument::none || static_cast<unsigned>(call.math) >= 32 || !has_known_algo) {
    return Status::invalid_value;
  }
  if (!is_documented(call.op, get_type_combination(call)) ||
      (is_grouped(call.op) && call.scalars != PointerMode::host) ||
      (!is_fp8(call.type) && (call.scale_a != 1 || call.scale_b != 1))) {
    return Status::not_supported;
  }
  return Status::success;
}

}  // namespace gemmfuzz
