#include "model/cublas_attributes.h"
#include "repro/emitters.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr std::array kMatrixNames = {std::pair{OperandRole::a, 'A'}, std::pair{OperandRole::b, 'B'},
                                     std::pair{OperandRole::c, 'C'}, std::pair{OperandRole::d, 'D'}};

std::string format_attribute_value(const ReproCall& repro_call, const Attribute& attribute) {
  if (attribute.pointer) return repro_call.get_variable_name(*attribute.pointer) + ".pointer";
  if (attribute.name.starts_with("TRANS")) return format_enumerator(static_cast<Transpose>(attribute.value));
  if (attribute.name != "EPILOGUE") return fmt::format("int{}_t{{{}}}", 8 * attribute.bytes, attribute.value);
  return "CUBLASLT_EPILOGUE_" + to_upper(get_key<&Call::epilogue>().print(attribute.value));
}

void write_operation(CodeWriter& out, const ReproCall& repro_call) {
  const Call& call = repro_call.call;
  out.write_line("cublasLtMatmulDesc_t operation;");
  out.write_line("TRY(cublasLtMatmulDescCreate(&operation, {}, {}));", format_enumerator(call.compute),
                 format_enumerator(scale_type(call)));
  for (const Attribute& attribute : operation_attributes(call)) {
    out.write_line("TRY(set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_{}, {}));", attribute.name,
                   format_attribute_value(repro_call, attribute));
  }
  if (emulation_attributes(call).empty()) return;
  out.write_line("cublasLtEmulationDesc_t emulation;");
  out.write_line("TRY(cublasLtEmulationDescCreate(&emulation));");
  for (const Attribute& attribute : emulation_attributes(call)) {
    out.write_line("TRY(set(cublasLtEmulationDescSetAttribute, emulation, CUBLASLT_EMULATION_DESC_{}, {}));",
                   attribute.name, format_attribute_value(repro_call, attribute));
  }
  out.write_line(
      "TRY(set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR, emulation));");
}

void write_layouts(CodeWriter& out, const ReproCall& repro_call) {
  const Call& call = repro_call.call;
  out.write_line("cublasLtMatrixLayout_t Adesc, Bdesc, Cdesc, Ddesc;");
  for (const auto& [role, matrix_name] : kMatrixNames) {
    if (role == OperandRole::d && call.in_place) return out.write_line("Ddesc = Cdesc;");
    const auto [rows, columns] = described_shape(call, role);
    out.write_line("TRY(cublasLtMatrixLayoutCreate(&{}desc, {}, {}, {}, {}));", matrix_name,
                   format_enumerator(get_layout(call, role).type), rows, columns, leading_dimension(call, role));
    for (const Attribute& attribute : matrix_attributes(call, role)) {
      out.write_line("TRY(set(cublasLtMatrixLayoutSetAttribute, {}desc, CUBLASLT_MATRIX_LAYOUT_{}, {}));", matrix_name,
                     attribute.name, format_attribute_value(repro_call, attribute));
    }
  }
}

void write_configured_algorithm(CodeWriter& out, const Call& call) {
  out.write_line("cublasLtMatmulAlgo_t algorithm;");
  out.write_line("TRY(cublasLtMatmulAlgoInit(lt, {}, {}, {}, {}, {}, {}, {}, &algorithm));",
                 format_enumerator(call.compute), format_enumerator(scale_type(call)), format_enumerator(call.type),
                 format_enumerator(call.type_b), format_enumerator(call.type_c), format_enumerator(call.out),
                 call.algo_id);
  for (const AlgorithmSetting& setting : kAlgorithmSettings) {
    if (setting.key().is_default(call)) continue;
    out.write_line("TRY(set(cublasLtMatmulAlgoConfigSetAttribute, &algorithm, CUBLASLT_ALGO_CONFIG_{}, int{}_t({})));",
                   setting.name, 8 * setting.bytes, setting.key().get(call));
  }
  out.write_line("cublasLtMatmulHeuristicResult_t checked;");
  out.write_line("TRY(cublasLtMatmulAlgoCheck(lt, operation, Adesc, Bdesc, Cdesc, Ddesc, &algorithm, &checked));");
}

void write_heuristic_algorithm(CodeWriter& out, const ReproCall& repro_call, const ContractResult& contract) {
  const Call& call = repro_call.call;
  const auto write_preference = [&](const std::string& name, std::string_view type, std::int64_t value) {
    out.write_line("TRY(set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_{}, {}{{{}}}));",
                   name, type, value);
  };
  out.write_line("cublasLtMatmulPreference_t preference;");
  out.write_line("TRY(cublasLtMatmulPreferenceCreate(&preference));");
  write_preference("MAX_WORKSPACE_BYTES", "uint64_t", workspace_bytes(call));
  if (call.reduce != ReductionPolicy::any)
    write_preference("REDUCTION_SCHEME_MASK", "uint32_t", permitted_reductions(call));
  for (const auto& [role, matrix_name] : kMatrixNames) {
    const std::int64_t alignment = pointer_alignment(call, role);
    if (alignment < kDefaultAlignment)
      write_preference(fmt::format("MIN_ALIGNMENT_{}_BYTES", matrix_name), "uint32_t", alignment);
  }
  out.write_line("cublasLtMatmulHeuristicResult_t offers[{}];", call.heuristic + 1);
  out.write_line("int count = 0;");
  out.write_line(
      "TRY(cublasLtMatmulAlgoGetHeuristic(lt, operation, Adesc, Bdesc, Cdesc, Ddesc, preference, {}, offers, &count));",
      call.heuristic + 1);
  out.write_line("if (count == 0) return CUBLAS_STATUS_NOT_SUPPORTED;");
  out.write_line("const cublasLtMatmulAlgo_t algorithm = offers[{}].algo;",
                 call.heuristic == 0 ? "0" : fmt::format("{} % count", call.heuristic));
  if (contract.expected_outcome == ExpectedOutcome::may_refuse && !contract.misses_requirement) {
    out.write_line("allowed{} = {{CUBLAS_STATUS_SUCCESS}};  // The library's own offer has to run.", repro_call.suffix);
  }
}

}  // namespace

void write_lt_call(CodeWriter& out, const ReproCall& repro_call, const ContractResult& contract) {
  const Call& call = repro_call.call;
  write_operation(out, repro_call);
  write_layouts(out, repro_call);
  const bool is_implicit = call.heuristic == kImplicitHeuristic;
  if (call.algo_id != kNoAlgoId) {
    write_configured_algorithm(out, call);
  } else if (!is_implicit) {
    write_heuristic_algorithm(out, repro_call, contract);
  }
  out.write_line(
      "return cublasLtMatmul(lt, operation, {}, {}, Adesc, {}, Bdesc, {}, {}, Cdesc, {}, Ddesc, {}, workspace, {}, "
      "stream);",
      format_argument(repro_call, OperandRole::alpha), format_argument(repro_call, OperandRole::a),
      format_argument(repro_call, OperandRole::b), format_argument(repro_call, OperandRole::beta),
      format_argument(repro_call, OperandRole::c), format_argument(repro_call, OperandRole::d),
      is_implicit ? "nullptr" : "&algorithm", workspace_bytes(call));
}

}  // namespace gemmfuzz
