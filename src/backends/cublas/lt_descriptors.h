#pragma once

#include <memory>

#include "backends/cublas/cublas_api.h"
#include "target/target.h"

namespace gemmfuzz {

template <typename Handle>
using UniqueLtHandle = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

/// The cuBLASLt descriptors of a call. The constructor throws StatusError or MissingSymbolError.
struct LtDescriptors {
  LtDescriptors(const CublasApi& libraries, const Call& call, const OperandPointers& pointers);

  UniqueLtHandle<void*> emulation;
  UniqueLtHandle<cublasLtMatmulDesc_t> operation;
  UniqueLtHandle<cublasLtMatrixLayout_t> a, b, c, separate_d;
  cublasLtMatrixLayout_t d;  ///< An in-place call must pass C's descriptor itself.
};

inline cudaDataType_t cuda_type(DataType type) { return static_cast<cudaDataType_t>(info(type).cuda_code); }

}  // namespace gemmfuzz
