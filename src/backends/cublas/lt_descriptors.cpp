#include "backends/cublas/lt_descriptors.h"

#include <bit>

#include "model/cublas_attributes.h"

namespace gemmfuzz {
namespace {

UniqueLtHandle<void*> describe_emulation(const CublasApi& libraries, const Call& call) {
  const std::vector<Attribute> attributes = emulation_attributes(call);
  if (attributes.empty()) return {nullptr, nullptr};
  const auto function = [&](const char* verb) {
    return require_function(libraries.lt, std::string("cublasLtEmulationDesc") + verb);
  };
  void* created = nullptr;
  require_success(call_symbol<cublasStatus_t>(function("Create"), &created));
  UniqueLtHandle<void*> emulation(created, reinterpret_cast<cublasStatus_t (*)(void*)>(function("Destroy")));
  for (const Attribute& attribute : attributes) {
    require_success(call_symbol<cublasStatus_t>(function("SetAttribute"), created, attribute.id, &attribute.value,
                                                attribute.bytes));
  }
  return emulation;
}

UniqueLtHandle<cublasLtMatmulDesc_t> describe_operation(const CublasApi& libraries, const Call& call,
                                                        const OperandPointers& pointers, void* emulation) {
  cublasLtMatmulDesc_t created = nullptr;
  require_success(libraries.create_description(&created, static_cast<cublasComputeType_t>(call.compute),
                                               cuda_type(scale_type(call))));
  UniqueLtHandle<cublasLtMatmulDesc_t> operation(created, libraries.destroy_description);
  const auto set = [&](int id, std::int64_t value, std::size_t bytes) {
    require_success(libraries.set_description(created, static_cast<cublasLtMatmulDescAttributes_t>(id), &value, bytes));
  };
  for (const Attribute& attribute : operation_attributes(call)) {
    set(attribute.id, attribute.pointer ? std::bit_cast<std::int64_t>(pointers[*attribute.pointer]) : attribute.value,
        attribute.bytes);
  }
  if (emulation != nullptr)
    set(kEmulationDescriptorAttribute, std::bit_cast<std::int64_t>(emulation), sizeof emulation);
  return operation;
}

UniqueLtHandle<cublasLtMatrixLayout_t> describe_matrix(const CublasApi& libraries, const Call& call, OperandRole role) {
  const auto [rows, columns] = described_shape(call, role);
  cublasLtMatrixLayout_t created = nullptr;
  require_success(libraries.create_layout(&created, cuda_type(get_layout(call, role).type),
                                          static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(columns),
                                          leading_dimension(call, role)));
  UniqueLtHandle<cublasLtMatrixLayout_t> matrix(created, libraries.destroy_layout);
  for (const Attribute& attribute : matrix_attributes(call, role)) {
    require_success(libraries.set_layout(created, static_cast<cublasLtMatrixLayoutAttribute_t>(attribute.id),
                                         &attribute.value, attribute.bytes));
  }
  return matrix;
}

}  // namespace

LtDescriptors::LtDescriptors(const CublasApi& libraries, const Call& call, const OperandPointers& pointers)
    : emulation(describe_emulation(libraries, call)),
      operation(describe_operation(libraries, call, pointers, emulation.get())),
      a(describe_matrix(libraries, call, OperandRole::a)),
      b(describe_matrix(libraries, call, OperandRole::b)),
      c(describe_matrix(libraries, call, OperandRole::c)),
      separate_d(call.in_place ? UniqueLtHandle<cublasLtMatrixLayout_t>(nullptr, nullptr)
                               : describe_matrix(libraries, call, OperandRole::d)),
      d(call.in_place ? c.get() : separate_d.get()) {}

}  // namespace gemmfuzz
