#include "model/routine_name.h"

#include <fmt/format.h>

#include <array>

#include "model/keys.h"

namespace gemmfuzz {

std::string cblas_name(const Call& call) {
  return fmt::format("cblas_{:c}{}{}", std::tolower(info(call.type).blas_letter), get_family(call.op),
                     call.api == EntryPoint::gauss ? "3m" : "");
}

std::string routine_name(const Call& call) {
  if (call.op == Op::lt) return "cublasLtMatmul";
  static constexpr std::array kForms = {"", "StridedBatched", "Batched", "GroupedBatched"};
  const char letter =
      call.api == EntryPoint::typed_ex && call.type != DataType::c32 ? 'S' : info(call.type).blas_letter;
  std::string name = "cublas";
  if (call.api == EntryPoint::ex) {
    name += "Gemm";
  } else if (is_gemv(call.op) && get_size(call.type) == 2) {
    name += std::string{letter, 'S', info(call.out).blas_letter} + "gemv";
  } else {
    name += letter + std::string(is_gemv(call.op) ? "gemv" : "gemm");
  }
  if (call.api == EntryPoint::gauss) name += "3m";
  name += kForms[static_cast<std::size_t>(info(call.op).batching)];
  if (takes_type_arguments(call.api)) name += "Ex";
  if (call.api == EntryPoint::typed && !takes_batch(call.op) && call.type != DataType::f16) name += "_v2";
  return call.index_bits == 64 ? name + "_64" : name;
}

}  // namespace gemmfuzz
