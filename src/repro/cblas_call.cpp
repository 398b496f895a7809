#include "model/cblas_interface.h"
#include "model/routine_name.h"
#include "repro/emitters.h"

namespace gemmfuzz {

void write_cblas_declaration(CodeWriter& out, const Call& call) {
  const std::string_view scalar = is_complex(call.type) ? "const void*" : info(call.type).cpp_name;
  out.write_line(
      "extern \"C\" void {}(int order, {}, {} alpha, const void*, int, const void*, int, {} beta, void*, int);",
      cblas_name(call), is_gemv(call.op) ? "int trans, int m, int n" : "int transa, int transb, int m, int n, int k",
      scalar, scalar);
}

void write_cblas_call(CodeWriter& out, const ReproCall& repro_call) {
  const auto op = [](Transpose transpose) { return fmt::format("111 + {}", static_cast<int>(transpose)); };
  if (repro_call.call.thread_count != kDefaultThreadCount)
    out.write_line("set_thread_count({});", repro_call.call.thread_count);
  out.write_line(
      "// 101 and 102 are CblasRowMajor and CblasColMajor; 111 to 113 are CblasNoTrans, CblasTrans, CblasConjTrans.");
  for (std::int64_t group = 0; group < repro_call.call.groups; ++group) {
    const Call call = get_group(repro_call.call, group);
    const bool is_vector = is_gemv(call.op);
    const auto format_batch_pointer = [&](OperandRole role, std::int64_t stride) {
      return repro_call.get_variable_name(role, group) +
             (call.batch == 1 ? "" : fmt::format(".at(member * {})", stride));
    };
    out.write_line("{}{{",
                   call.batch == 1 ? "" : fmt::format("for (int64_t member = 0; member < {}; ++member) ", call.batch));
    if (is_complex(call.type)) {
      out.write_line("const {} alpha[] = {}, beta[] = {};", info(call.type).cpp_name,
                     format_scalar_literal(call, call.alpha, call.alpha_im),
                     format_scalar_literal(call, call.beta, call.beta_im));
    } else {
      out.write_line("const {} alpha = {}, beta = {};", info(call.type).cpp_name,
                     format_scalar_literal(call, call.alpha, 0), format_scalar_literal(call, call.beta, 0));
    }
    const std::string shape = is_vector ? fmt::format("{}, {}", call.m, call.n)
                                        : fmt::format("{}, {}, {}, {}", op(call.transb), call.m, call.n, call.k);
    out.write_line("{}({}, {}, {}, alpha, {}, {}, {}, {}, beta, {}, {});", cblas_name(call),
                   get_cblas_code(call.layout), op(call.transa), shape,
                   format_batch_pointer(OperandRole::a, call.stride_a), call.lda,
                   format_batch_pointer(OperandRole::b, call.stride_b), is_vector ? call.incx : call.ldb,
                   format_batch_pointer(OperandRole::d, call.stride_c), is_vector ? call.incy : call.ldc);
    out.write_line("}}");
  }
}

}  // namespace gemmfuzz
