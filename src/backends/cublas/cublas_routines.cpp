#include "backends/cublas/cublas_routines.h"

#include <tuple>

#include "support/shared_library.h"

namespace gemmfuzz {
namespace {

/// Calls `routine` with the concatenated elements of `tuples`.
template <typename... Tuples>
Status call_with(void* routine, const Tuples&... tuples) {
  return std::apply([&](auto... arguments) { return call_symbol<Status>(routine, arguments...); },
                    std::tuple_cat(tuples...));
}

template <bool is_present, typename... Values>
auto only_if(Values... values) {
  if constexpr (is_present) {
    return std::tuple(values...);
  } else {
    return std::tuple();
  }
}

/// Returns a matrix's arguments: pointer, type in the Ex forms, leading dimension, and stride in the strided
/// forms.
template <bool is_ex, bool is_strided, typename Index>
auto matrix(const void* pointer, DataType type, Index leading_dimension, std::int64_t stride) {
  return std::tuple_cat(std::tuple(pointer), only_if<is_ex>(info(type).cuda_code), std::tuple(leading_dimension),
                        only_if<is_strided>(stride));
}

template <typename Index, bool is_ex, bool is_strided>
Status call_single_shape(void* routine, cublasHandle_t handle, const Call& call,
                         const PointerArguments& pointer_arguments) {
  const auto index = [](std::int64_t value) { return static_cast<Index>(value); };
  const bool is_vector = is_gemv(call.op);
  const auto operands = std::tuple_cat(
      std::tuple(pointer_arguments.alpha),
      matrix<is_ex, is_strided>(pointer_arguments.a, call.type, index(call.lda), call.stride_a),
      matrix<is_ex, is_strided>(pointer_arguments.b, call.type_b, index(is_vector ? call.incx : call.ldb),
                                call.stride_b),
      std::tuple(pointer_arguments.beta),
      matrix<is_ex, is_strided>(pointer_arguments.d, call.out, index(is_vector ? call.incy : call.ldc), call.stride_c));
  const auto call_with_prefix = [&](const auto& head) {
    const auto batch = std::tuple(index(call.batch));
    const auto modes = only_if<is_ex>(call.compute, static_cast<int>(call.algo));
    if (takes_batch(call.op)) return call_with(routine, head, operands, batch, modes);
    return call.api == EntryPoint::ex ? call_with(routine, head, operands, modes) : call_with(routine, head, operands);
  };
  if (is_vector) return call_with_prefix(std::tuple(handle, call.transa, index(call.m), index(call.n)));
  return call_with_prefix(std::tuple(handle, call.transa, call.transb, index(call.m), index(call.n), index(call.k)));
}

template <typename Index, bool is_ex>
Status call_grouped(void* routine, cublasHandle_t handle, const Call& call, const PointerArguments& pointer_arguments) {
  std::vector<Call> groups;
  groups.reserve(static_cast<std::size_t>(call.groups));
  for (std::int64_t group = 0; group < call.groups; ++group) groups.push_back(get_group(call, group));
  const auto column = [&]<typename Member>(Member Call::* member) {
    using Entry = std::conditional_t<std::is_same_v<Member, std::int64_t>, Index, Member>;
    std::vector<Entry> entries(groups.size());
    for (std::size_t group = 0; group < groups.size(); ++group)
      entries[group] = static_cast<Entry>(groups[group].*member);
    return entries;
  };
  const auto scalars = [&](double Call::* member) {
    const DataType type = scale_type(call);
    std::vector<std::byte> bytes(groups.size() * sizeof(ScalarStorage));
    for (std::size_t group = 0; group < groups.size(); ++group) {
      store(&bytes[group * static_cast<std::size_t>(get_size(type))], type, groups[group].*member);
    }
    return bytes;
  };
  // The temporaries live until the call returns.
  return call_with(
      routine,
      std::tuple(handle, column(&Call::transa).data(), column(&Call::transb).data(), column(&Call::m).data(),
                 column(&Call::n).data(), column(&Call::k).data(), scalars(&Call::alpha).data()),
      matrix<is_ex, false>(pointer_arguments.a, call.type, column(&Call::lda).data(), 0),
      matrix<is_ex, false>(pointer_arguments.b, call.type_b, column(&Call::ldb).data(), 0),
      std::tuple(scalars(&Call::beta).data()),
      matrix<is_ex, false>(pointer_arguments.d, call.out, column(&Call::ldc).data(), 0),
      std::tuple(static_cast<Index>(call.groups), column(&Call::batch).data()), only_if<is_ex>(call.compute));
}

template <typename Index, bool is_ex>
Status dispatch_by_form(void* routine, cublasHandle_t handle, const Call& call,
                        const PointerArguments& pointer_arguments) {
  if (is_grouped(call.op)) return call_grouped<Index, is_ex>(routine, handle, call, pointer_arguments);
  if (is_strided(call.op)) return call_single_shape<Index, is_ex, true>(routine, handle, call, pointer_arguments);
  return call_single_shape<Index, is_ex, false>(routine, handle, call, pointer_arguments);
}

template <typename Index>
Status dispatch_by_api(void* routine, cublasHandle_t handle, const Call& call,
                       const PointerArguments& pointer_arguments) {
  return takes_type_arguments(call.api) ? dispatch_by_form<Index, true>(routine, handle, call, pointer_arguments)
                                        : dispatch_by_form<Index, false>(routine, handle, call, pointer_arguments);
}

}  // namespace

Status call_routine(void* routine, cublasHandle_t handle, const Call& call, const PointerArguments& arguments) {
  return call.index_bits == 64 ? dispatch_by_api<std::int64_t>(routine, handle, call, arguments)
                               : dispatch_by_api<int>(routine, handle, call, arguments);
}

}  // namespace gemmfuzz
