#include <csignal>
#include <cstdlib>
#include <thread>

#include "backends/fault_injection/fault_injection_target.h"
#include "model/contract.h"
#include "target/scalar_storage.h"

namespace gemmfuzz {
namespace {

using Complex = std::complex<double>;

template <auto member, auto value>
CallResult issue_with(InterceptedCall& intercepted) {
  intercepted.call.*member = value;
  return intercepted.issue();
}

template <std::int64_t Call::* size>
CallResult decrement_size(InterceptedCall& intercepted) {
  --(intercepted.call.*size);
  return intercepted.issue();
}

template <Status status>
CallResult return_status(InterceptedCall& /*intercepted*/) {
  return CallResult::of(status);
}

/// Replaces `count` elements of an operand, starting at `offset`, with `change(value)`. Returns the old bytes.
template <typename Change>
std::vector<std::byte> rewrite(const InterceptedCall& intercepted, OperandRole role, std::int64_t offset,
                               std::int64_t count, Change change) {
  const DataType type = get_layout(intercepted.call, role).type;
  std::byte* const start = intercepted.pointers[role] + offset * get_size(type);
  std::vector<std::byte> old(static_cast<std::size_t>(count * get_size(type)));
  intercepted.context->copy(old.data(), start, old.size());
  std::vector<std::byte> changed = old;
  for (std::int64_t index = 0; index < count; ++index) {
    std::byte* const element = changed.data() + index * get_size(type);
    store(element, type, change(load(element, type)));
  }
  intercepted.context->copy(start, changed.data(), changed.size());
  return old;
}

template <typename Change>
CallResult issue_and_rewrite(const InterceptedCall& intercepted, OperandRole role, std::int64_t offset, Change change) {
  CallResult result = intercepted.issue();
  if (result.status == Status::success) rewrite(intercepted, role, offset, 1, change);
  return result;
}

Complex corrupt_value(Complex value) { return std::isfinite(value.real()) && value.real() != 3 ? 3 : 5; }

Complex keep_11_bits(Complex value) {
  int exponent = 0;
  const double fraction = std::frexp(value.real(), &exponent);
  return std::ldexp(std::rint(std::ldexp(fraction, 11)), exponent - 11);
}

CallResult silent_tf32(InterceptedCall& intercepted) {
  const auto narrow = [&](OperandRole role) {
    return rewrite(intercepted, role, 0, get_layout(intercepted.call, role).extent, keep_11_bits);
  };
  const std::vector<std::byte> a = narrow(OperandRole::a);
  const std::vector<std::byte> b = narrow(OperandRole::b);
  CallResult result = intercepted.issue();
  // In the reverse order, since B may lie in A's buffer.
  intercepted.context->copy(intercepted.pointers[OperandRole::b], b.data(), b.size());
  intercepted.context->copy(intercepted.pointers[OperandRole::a], a.data(), a.size());
  return result;
}

/// Advances A and B by `term_count` along k, and reduces k to match.
void skip_terms(InterceptedCall& intercepted, std::int64_t term_count) {
  intercepted.pointers[OperandRole::a] +=
      term_count * get_layout(intercepted.call, OperandRole::a).strides[1] * get_size(intercepted.call.type);
  intercepted.pointers[OperandRole::b] +=
      term_count * get_layout(intercepted.call, OperandRole::b).strides[0] * get_size(intercepted.call.type);
  intercepted.call.k -= term_count;
}

/// Adds the terms before `end` and those from `resume` on, in two calls with `between` between them.
template <typename Between>
CallResult issue_in_two_parts(InterceptedCall& intercepted, std::int64_t end, std::int64_t resume, Between between) {
  InterceptedCall first = intercepted;
  first.call.k = end;
  if (CallResult result = first.issue(); result.status != Status::success) return result;
  between();
  skip_terms(intercepted, resume);
  intercepted.call.beta = 1;
  intercepted.call.beta_im = 0;
  return intercepted.issue();
}

CallResult narrow_accumulator(InterceptedCall& intercepted) {
  const Call call = intercepted.call;
  return issue_in_two_parts(intercepted, call.k - 1, call.k - 1, [&] {
    for (std::int64_t column = 0; column < call.n; ++column)
      rewrite(intercepted, OperandRole::d, column * call.ldc, call.m, keep_11_bits);
  });
}

CallResult drop_middle_term(InterceptedCall& intercepted) {
  return issue_in_two_parts(intercepted, intercepted.call.k / 2, intercepted.call.k / 2 + 1, [] {});
}

CallResult swap_last_columns(InterceptedCall& intercepted) {
  CallResult result = intercepted.issue();
  const Call& call = intercepted.call;
  std::byte* const last = intercepted.pointers[OperandRole::d] + (call.n - 1) * call.ldc * get_size(call.out);
  std::byte* const before = last - call.ldc * get_size(call.out);
  std::vector<std::byte> saved(static_cast<std::size_t>(call.m * get_size(call.out)));
  intercepted.context->copy(saved.data(), last, saved.size());
  intercepted.context->copy(last, before, saved.size());
  intercepted.context->copy(before, saved.data(), saved.size());
  return result;
}

/// Makes the library load the element at `offset` from A, and discards the result.
CallResult read_beside_a(const InterceptedCall& intercepted, std::int64_t offset) {
  InterceptedCall out_of_bounds = intercepted;
  out_of_bounds.call.m = out_of_bounds.call.n = out_of_bounds.call.k = 1;
  out_of_bounds.call.alpha = 1;
  out_of_bounds.pointers[OperandRole::a] += offset * get_size(intercepted.call.type);
  ScalarStorage saved;
  const auto bytes = static_cast<std::size_t>(get_size(intercepted.call.out));
  intercepted.context->copy(&saved, intercepted.pointers[OperandRole::d], bytes);
  (void)out_of_bounds.issue();
  intercepted.context->copy(intercepted.pointers[OperandRole::d], &saved, bytes);
  return intercepted.issue();
}

CallResult vary_last_bit(InterceptedCall& intercepted) {
  if (intercepted.count % 2 == 0) return intercepted.issue();
  return issue_and_rewrite(intercepted, OperandRole::d, 0,
                           [](Complex value) { return std::nextafter(static_cast<float>(value.real()), 0.0F); });
}

CallResult stale_alpha(InterceptedCall& intercepted) {
  if (intercepted.previous != nullptr && intercepted.previous->alpha == -1)
    intercepted.call.alpha = -intercepted.call.alpha;
  return intercepted.issue();
}

CallResult reject_after_writing(InterceptedCall& intercepted) {
  intercepted.call = repaired(intercepted.call);
  (void)intercepted.issue();
  return CallResult::of(Status::invalid_value);
}

/// Hangs on the host, after a call that the library has accepted.
CallResult hang(InterceptedCall& intercepted) {
  if (CallResult result = intercepted.issue(); result.status != Status::success) return result;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Replaces each element of the first matrix of the result with `change(element)`.
template <auto change>
CallResult rewrite_result(InterceptedCall& intercepted) {
  CallResult result = intercepted.issue();
  const StorageShape stored = stored_shape(intercepted.call, OperandRole::d);
  for (std::int64_t index = 0; index < stored.lines && result.status == Status::success; ++index)
    rewrite(intercepted, OperandRole::d, index * intercepted.call.ldc, stored.length, change);
  return result;
}

Complex flush_small_value(Complex value) { return std::abs(value) < 1e-7 ? 0 : value; }
Complex halve_large_value(Complex value) {
  return std::abs(value) >= 0x1p42 && std::abs(value) < 0x1p45 ? value / 2.0 : value;
}
Complex overflow_like_f32(Complex value) { return std::abs(value) > 0x1p128 ? HUGE_VAL : value; }
Complex saturate_like_f16(Complex value) {
  return std::isfinite(value.real()) ? std::clamp(value.real(), -65504.0, 65504.0) : value;
}

/// Quantizes A with one scale for the whole matrix, where each row needs its own.
CallResult share_input_scale(InterceptedCall& intercepted) {
  const std::int64_t extent = get_layout(intercepted.call, OperandRole::a).extent;
  double largest = 0;
  const std::vector<std::byte> original = rewrite(intercepted, OperandRole::a, 0, extent, [&](Complex value) {
    if (std::isfinite(value.real())) largest = std::max(largest, std::abs(value));
    return value;
  });
  rewrite(intercepted, OperandRole::a, 0, extent,
          [&](Complex value) { return std::abs(value) < 0x1p-30 * largest ? 0 : value; });
  CallResult result = intercepted.issue();
  intercepted.context->copy(intercepted.pointers[OperandRole::a], original.data(), original.size());
  return result;
}

/// Divides by the largest magnitude of A's last row, as a kernel that scales each row does.
CallResult divide_by_row_scale(InterceptedCall& intercepted) {
  const OperandLayout a = get_layout(intercepted.call, OperandRole::a);
  bool is_zero = true;
  for (std::int64_t k = 0; k < intercepted.call.k && is_zero; ++k) {
    rewrite(intercepted, OperandRole::a, a.get_offset(intercepted.call.m - 1, k, 0), 1,
            [&](Complex value) { return is_zero &= value == 0.0, value; });
  }
  if (!is_zero) return intercepted.issue();
  return issue_and_rewrite(intercepted, OperandRole::d,
                           get_layout(intercepted.call, OperandRole::d).get_offset(intercepted.call.m - 1, 0, 0),
                           [](Complex) { return NAN; });
}

// clang-format off
const std::array kFaults = std::to_array<FaultDefinition>({
  {"lost_last_term", VerdictKind::mismatch, "op=gemm m%8=3 k>=33", "gemm type=f32 m=3 n=1 k=33", decrement_size<&Call::k>},
  {"lost_first_term", VerdictKind::mismatch, "op=gemm transa=T k%16=1 k>=100", "gemm type=f32 transa=T m=1 n=1 k=113",
   [](InterceptedCall& intercepted) { return skip_terms(intercepted, 1), intercepted.issue(); }},
  {"lost_split_term", VerdictKind::mismatch, "op=gemm scalars=host k>=5000 k%2=1", "gemm type=f32 m=1 n=1 k=5001", drop_middle_term},
  {"unwritten_tail", VerdictKind::unwritten, "op=gemm m>=17 m%4=1", "gemm type=f32 m=17 n=1 k=1", decrement_size<&Call::m>},
  {"unwritten_member", VerdictKind::unwritten, "op=gemm_strided batch>=9", "gemm_strided type=f32 m=1 n=1 k=1 batch=9", decrement_size<&Call::batch>},
  {"unwritten_group", VerdictKind::unwritten, "op=gemm_grouped groups>=3", "gemm_grouped type=f32 m=1 n=1 k=1 batch=1 groups=3 m2=1 n2=1 k2=1 batch2=1", decrement_size<&Call::groups>},
  {"grid_limit", VerdictKind::unwritten, "op=gemm n>=65536", "gemm type=f32 m=1 n=65536 k=1", issue_with<&Call::n, 65535>},
  {"swapped_columns", VerdictKind::mismatch, "op=gemm n>=2 layout=col", "gemm type=f32 m=1 n=2 k=1", swap_last_columns},
  {"silent_tf32", VerdictKind::mismatch, "op=gemm type=f32 extent<=500000", "gemm type=f32 m=1 n=1 k=1 data=precision", silent_tf32},
  {"narrow_accumulator", VerdictKind::mismatch, "op=gemm type=f32 scalars=host k>=2 n<=256 layout=col", "gemm type=f32 m=1 n=1 k=2 data=precision", narrow_accumulator},
  {"reads_unused_c", VerdictKind::mismatch, "op=gemm type=f32,f64 scalars=host beta=0 n>=5", "gemm type=f32 m=1 n=5 k=1",
   [](InterceptedCall& intercepted) { return intercepted.call.beta = 1e-30, intercepted.issue(); }},
  {"ignores_alpha", VerdictKind::mismatch, "op=gemm scalars=host alpha=-1", "gemm type=f32 m=1 n=1 k=1 alpha=-1",
   [](InterceptedCall& intercepted) { return intercepted.call.alpha = 1, intercepted.issue(); }},
  {"ignores_beta", VerdictKind::mismatch, "op=gemv scalars=host beta!=0,1", "gemv type=f32 m=1 n=1 beta=-1",
   [](InterceptedCall& intercepted) { return intercepted.call.beta = 1, intercepted.issue(); }},
  {"ignores_conjugate", VerdictKind::mismatch, "op=gemm transb=C", "gemm type=c32 transb=C m=1 n=1 k=1", issue_with<&Call::transb, Transpose::t>},
  {"ignores_increment_sign", VerdictKind::mismatch, "op=gemv incx<0", "gemv type=f32 m=1 n=2 incx=-1 seed=5",
   [](InterceptedCall& intercepted) { return intercepted.call.incx = -intercepted.call.incx, intercepted.issue(); }},
  {"ignores_padding", VerdictKind::mismatch, "op=gemm layout=col transb=N padB>=1 padB<=64 extentB<=1000000", "gemm type=f32 m=1 n=2 k=1 ldb=2",
   [](InterceptedCall& intercepted) { return intercepted.call.ldb = intercepted.call.k, intercepted.issue(); }},
  {"ignores_stride", VerdictKind::mismatch, "op=gemv_strided batch>=3", "gemv_strided type=f32 m=1 n=1 batch=3", issue_with<&Call::stride_b, 0>},
  {"offset_overflow", VerdictKind::mismatch, "op=gemm_strided batch>=2 strideA>=2147483648", "gemm_strided type=f32 m=1 n=1 k=1 batch=2 strideA=2147483648", issue_with<&Call::stride_a, 0>},
  {"misaligned_load", VerdictKind::mismatch, "op=gemm type=f32 alignB=4 k>=8", "gemm type=f32 m=1 n=1 k=8 alignB=4", decrement_size<&Call::k>},
  {"swallows_nan", VerdictKind::mismatch, "op=gemm type=f32,f64", "gemm type=f32 m=1 n=1 k=1 data=special",
   [](InterceptedCall& intercepted) { return issue_and_rewrite(intercepted, OperandRole::d, 0, [](Complex value) { return std::isnan(value.real()) ? 0 : value; }); }},
  {"stale_state", VerdictKind::mismatch, "op=gemm type=f32 scalars=host m>=9", "gemm type=f32 m=1 n=1 k=1 alpha=-1; gemm type=f32 m=9 n=1 k=1", stale_alpha},
  {"flaky_term", VerdictKind::mismatch, "op=gemm k>=20", "gemm type=f32 m=1 n=1 k=20",
   [](InterceptedCall& intercepted) { return scrambled(static_cast<std::uint64_t>(intercepted.count) + 7) % 3 == 0 ? decrement_size<&Call::k>(intercepted) : intercepted.issue(); }},
  {"flushes_small_results", VerdictKind::mismatch, "op=gemm type=f32 data=exact extentC<=4096", "gemm type=f32 m=1 n=1 k=1 expA=-24",
     rewrite_result<flush_small_value>},
    {"halves_large_results", VerdictKind::mismatch, "op=gemm type=f32 data=exact extentC<=4096", "gemm type=f32 m=1 n=1 k=1 expA=38",
     rewrite_result<halve_large_value>},
    {"narrow_exponent", VerdictKind::mismatch, "op=gemm type=f64 data=exact extentC<=4096", "gemm type=f64 m=1 n=1 k=1 expA=124",
     rewrite_result<overflow_like_f32>},
    {"saturating_sum", VerdictKind::mismatch, "op=gemm type=f32 data=exact signs=negative extentC<=4096", "gemm type=f32 m=1 n=1 k=1 expA=12 signs=negative",
     rewrite_result<saturate_like_f16>},
    {"shared_input_scale", VerdictKind::mismatch, "op=gemm type=f32 data=exact expK=0 offsetB=none extentA<=4096", "gemm type=f32 m=2 n=1 k=1 expRow=30",
     share_input_scale},
    {"divides_by_zero_row", VerdictKind::mismatch, "op=gemm type=f32 k<=256", "gemm type=f32 m=1 n=1 k=1 zeros=rows", divide_by_row_scale},
    {"gram_shortcut", VerdictKind::unwritten, "op=gemm offsetB=0 n>=2", "gemm type=f32 m=1 n=2 k=1 offsetB=0", decrement_size<&Call::n>},
    {"row_major_conjugate", VerdictKind::mismatch, "op=gemv layout=row trans=C", "gemv type=c32 trans=C m=1 n=1 layout=row", issue_with<&Call::transa, Transpose::t>},
    {"threaded_tail", VerdictKind::unwritten, "op=gemm threads>=2 n>=64", "gemm type=f32 m=1 n=64 k=1 threads=2", decrement_size<&Call::n>},
    {"null_c_tail", VerdictKind::unwritten, "op=lt pointerC=null n>=2", "lt type=f32 m=1 n=2 k=1 inplace=0 pointerC=null", decrement_size<&Call::n>},
    {"placeholder_c_tail", VerdictKind::unwritten, "op=lt pointerC=A n>=2", "lt type=f32 m=1 n=2 k=1 inplace=0 pointerC=A", decrement_size<&Call::n>},
    {"bias_type_drops_bias", VerdictKind::mismatch, "op=lt epilogue=bias type_bias!=default", "lt type=f32 m=1 n=1 k=1 epilogue=bias type_bias=f32",
     issue_with<&Call::epilogue, Epilogue::none>},
    {"refuses_null_workspace", VerdictKind::bad_status, "op=lt null_workspace=1", "lt type=f32 m=1 n=1 k=1 workspace=0 null_workspace=1",
     return_status<Status::execution_failed>},
    {"implicit_misaligned_load", VerdictKind::mismatch, "op=lt heuristic=implicit alignA=16 k>=2", "lt type=f32 m=1 n=1 k=2 heuristic=implicit alignA=16",
     decrement_size<&Call::k>},
    {"misaligned_scale", VerdictKind::mismatch, "op=lt scaling=tensor scale_a!=1 alignScale=4 m%16=0 k%16=0", "lt type=e4m3 m=16 n=1 k=16 scale_a=0 alignScale=4",
     [](InterceptedCall& intercepted) { return intercepted.pointers[OperandRole::scale_a] = nullptr, intercepted.issue(); }},
    {"rewrites_padding", VerdictKind::stray_write, "op=gemm layout=col padC>=1", "gemm type=f32 m=1 n=1 k=1 ldc=2",
   [](InterceptedCall& intercepted) { return issue_and_rewrite(intercepted, OperandRole::d, intercepted.call.m, [](Complex value) { return 0.5 * value; }); }},
  {"writes_past_end", VerdictKind::stray_write, "op=gemv incy=1 trans=N m%4=2", "gemv type=f32 m=2 n=1",
   [](InterceptedCall& intercepted) { return issue_and_rewrite(intercepted, OperandRole::d, intercepted.call.m, corrupt_value); }},
  {"changes_input", VerdictKind::stray_write, "op=gemm k>=4 m>=4", "gemm type=f32 m=4 n=1 k=4",
   [](InterceptedCall& intercepted) { return issue_and_rewrite(intercepted, OperandRole::a, 0, corrupt_value); }},
  {"unsteady_bits", VerdictKind::nondeterministic, "op=gemm type=f32 twice=1 data=random k>=8", "gemm type=f32 m=1 n=1 k=8 twice=1 data=random", vary_last_bit},
  {"refuses_valid", VerdictKind::bad_status, "op=gemm type=f64 n%8=7", "gemm type=f64 m=1 n=7 k=1", return_status<Status::not_supported>},
  {"launch_fails", VerdictKind::bad_status, "op=gemv trans=T n>1048576", "gemv type=f32 trans=T m=1 n=1048577", return_status<Status::execution_failed>},
  {"over_read", VerdictKind::crash, "op=gemm type=f32,f64", "gemm type=f32 m=1 n=1 k=1 alignA=flush",
   [](InterceptedCall& intercepted) { return read_beside_a(intercepted, get_layout(intercepted.call, OperandRole::a).extent); }},
  {"under_read", VerdictKind::crash, "op=gemm type=f32,f64 k>=2", "gemm type=f32 m=1 n=1 k=2 guard=start",
   [](InterceptedCall& intercepted) { return read_beside_a(intercepted, -1); }},
  {"crash", VerdictKind::crash, "op=gemm n>=12 k%4=2", "gemm type=f32 m=1 n=12 k=2", [](InterceptedCall&) -> CallResult { std::abort(); }},
  {"hang", VerdictKind::hang, "op=gemv m>=6 n>=3", "gemv type=f32 m=6 n=3", hang},

  {"accepts_short_ldb", VerdictKind::accepted_invalid, "op=gemm padB<0", "gemm type=f32 m=1 n=1 k=1 ldb=0",
   [](InterceptedCall& intercepted) { return intercepted.call = repaired(intercepted.call), intercepted.issue(); }, true},
  {"refuses_after_writing", VerdictKind::stray_write, "op=gemm padA<0", "gemm type=f32 m=1 n=1 k=1 lda=0", reject_after_writing, true},
  {"wrong_refusal", VerdictKind::bad_status, "op=gemm m<0", "gemm type=f32 m=-1 n=1 k=1", return_status<Status::internal_error>, true},
  {"ignores_bias", VerdictKind::mismatch, "op=lt epilogue=bias n>=3", "lt type=f32 m=1 n=3 k=1 epilogue=bias", issue_with<&Call::epilogue, Epilogue::none>},
  {"unwritten_aux", VerdictKind::unwritten, "op=lt epilogue=gelu_aux", "lt type=f32 m=1 n=1 k=1 epilogue=gelu_aux", issue_with<&Call::epilogue, Epilogue::gelu>},
  {"wrong_bias_gradient", VerdictKind::mismatch, "op=lt epilogue=bgrada alpha=1", "lt type=f32 m=1 n=1 k=1 epilogue=bgrada",
   [](InterceptedCall& intercepted) { return issue_and_rewrite(intercepted, OperandRole::bias, 0, corrupt_value); }},
  {"unwritten_amax", VerdictKind::unwritten, "op=lt amax=1 m%16=0 k%16=0", "lt type=e4m3 m=16 n=1 k=16 amax=1",
   [](InterceptedCall& intercepted) { return intercepted.pointers[OperandRole::amax] = nullptr, issue_with<&Call::amax, false>(intercepted); }},
  {"ignores_scale", VerdictKind::mismatch, "op=lt scaling=tensor scale_b!=1 m%16=0 k%16=0", "lt type=e4m3 m=16 n=1 k=16 scale_b=0",
   [](InterceptedCall& intercepted) { return intercepted.pointers[OperandRole::scale_b] = nullptr, intercepted.issue(); }},
});
// clang-format on

}  // namespace

std::span<const FaultDefinition> faults() { return kFaults; }

}  // namespace gemmfuzz
