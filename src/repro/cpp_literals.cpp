#include <algorithm>

#include "model/cuda_names.h"
#include "oracle/reduced_problem.h"
#include "repro/emitters.h"

namespace gemmfuzz {

std::string format_argument(const ReproCall& repro_call, OperandRole role) {
  const Call& call = repro_call.call;
  const bool is_null = (role == OperandRole::alpha && call.null == NullArgument::alpha) ||
                       (role == OperandRole::beta && call.null == NullArgument::beta) ||
                       (role == OperandRole::d && call.null == NullArgument::c);
  if (is_null || (role == OperandRole::c && call.c_pointer == CPointer::null)) return "nullptr";
  if (role == OperandRole::c && call.c_pointer == CPointer::a) return format_argument(repro_call, OperandRole::a);
  if (role == OperandRole::alpha || role == OperandRole::beta)
    return has_operand(call, role) ? repro_call.get_variable_name(role)
                                   : fmt::format("&host_{}", to_string(role, call));
  if (role == OperandRole::c && call.in_place) return format_argument(repro_call, OperandRole::d);
  const auto array = static_cast<OperandRole>(static_cast<int>(OperandRole::array_a) + static_cast<int>(role));
  return repro_call.get_variable_name(uses_pointer_arrays(call) ? array : role);
}

std::string format_enumerator(DataType type) { return fmt::format("CUDA_{}", info(type).cuda_name); }

std::string format_enumerator(Transpose op) {
  const auto code = static_cast<int>(op);
  return code >= 0 && code <= 2 ? fmt::format("CUBLAS_OP_{}", "NTC"[code]) : fmt::format("cublasOperation_t({})", code);
}

std::string format_enumerator(ComputeType compute) {
  return fmt::format("CUBLAS_COMPUTE_{}",
                     std::ranges::find(kComputeNames, compute, &decltype(kComputeNames)::value_type::first)->second);
}

std::string format_scalar_literal(const Call& call, double real, double imaginary) {
  const ComplexDouble stored = stored_as(scale_type(call), {real, imaginary});
  if (is_complex(call.type))
    return fmt::format("{{{}, {}}}", format_literal(stored.real()), format_literal(stored.imag()));
  return scale_type(call) == DataType::f16 ? fmt::format("__float2half({})", format_literal(stored.real()))
                                           : format_literal(stored.real());
}

std::string_view get_scalar_type_name(const Call& call) {
  if (!is_complex(call.type)) return info(scale_type(call)).cpp_name;
  return call.type == DataType::c32 ? "cuComplex" : "cuDoubleComplex";
}

}  // namespace gemmfuzz
