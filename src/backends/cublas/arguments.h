#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "target/scalar_storage.h"
#include "target/target.h"

namespace gemmfuzz {

/// The pointers that a call passes, whether to matrices or to arrays of them, on the host or the device, or null.
class PointerArguments {
 public:
  PointerArguments(const Call& call, const OperandPointers& pointers)
      : host_alpha_(make_scalar(scale_type(call), {call.alpha, call.alpha_im})),
        host_beta_(make_scalar(scale_type(call), {call.beta, call.beta_im})) {
    const bool arrays = uses_pointer_arrays(call);
    a = pointers[arrays ? OperandRole::array_a : OperandRole::a];
    b = pointers[arrays ? OperandRole::array_b : OperandRole::b];
    d = call.null == NullArgument::c ? nullptr : pointers[arrays ? OperandRole::array_d : OperandRole::d];
    c = call.in_place ? d : pointers[arrays ? OperandRole::array_c : OperandRole::c];
    if (call.null != NullArgument::alpha)
      alpha = pointers[OperandRole::alpha] != nullptr ? pointers[OperandRole::alpha] : host_alpha_.bytes.data();
    if (call.null != NullArgument::beta)
      beta = pointers[OperandRole::beta] != nullptr ? pointers[OperandRole::beta] : host_beta_.bytes.data();
  }
  PointerArguments(const PointerArguments&) = delete;
  PointerArguments& operator=(const PointerArguments&) = delete;
  ~PointerArguments() = default;

  const void *a = nullptr, *b = nullptr, *c = nullptr;
  void* d = nullptr;
  const void *alpha = nullptr, *beta = nullptr;

 private:
  ScalarStorage host_alpha_, host_beta_;
};

/// The stream and workspace of a call.
struct LaunchResources {
  cudaStream_t stream;
  std::span<std::byte> workspace;
};

}  // namespace gemmfuzz
