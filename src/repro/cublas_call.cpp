#include <fmt/ranges.h>

#include "model/cublas_attributes.h"
#include "oracle/reduced_problem.h"
#include "repro/emitters.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

std::string format_allowed_statuses(const ContractResult& contract) {
  std::string names = contract.expected_outcome == ExpectedOutcome::must_refuse ? "" : "CUBLAS_STATUS_SUCCESS";
  if (contract.expected_outcome == ExpectedOutcome::must_succeed) return names;
  names += names.empty() ? "CUBLAS_STATUS_INVALID_VALUE" : ", CUBLAS_STATUS_INVALID_VALUE";
  if (!contract.lists(Status::not_supported)) return names;
  return names + ", CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_ALLOC_FAILED";
}

void write_pointer_arrays(CodeWriter& out, const ReproCall& repro_call, const Call& valid) {
  for (const OperandRole role : kMatrices) {
    if (!has_operand(valid, role)) continue;
    std::vector<std::string> groups;
    for (std::int64_t group = 0; group < valid.groups; ++group) {
      const OperandLayout layout = get_layout(get_group(valid, group), role);
      groups.push_back(fmt::format("{{{}, {}, {}}}", repro_call.get_variable_name(role, group), layout.sizes[2],
                                   layout.strides[2] * get_size(layout.type)));
    }
    ReproCall non_null_call = repro_call;
    non_null_call.call.null = NullArgument::none;
    out.write_line("const Buffer {} = pointer_array({{{}}});", format_argument(non_null_call, role),
                   fmt::join(groups, ", "));
  }
}

void write_workspace(CodeWriter& out, const Call& call) {
  const std::int64_t bytes = workspace_bytes(call);
  if (call.null_workspace) return out.write_line("void* const workspace = nullptr;");
  out.write_line("void* const workspace = pool.base + {};  // Its {} bytes end at an unmapped page.",
                 kMaxWorkspaceBytes - round_up(bytes, kDefaultAlignment), bytes);
  if (call.dirty) out.write_line("cudaMemsetAsync(workspace, 0xFF, {}, stream);", bytes);
}

void write_capture(CodeWriter& out, const ReproCall& repro_call) {
  out.write_line("cudaGraph_t graph{0} = nullptr;", repro_call.suffix);
  out.write_line(
      "if (cudaStreamEndCapture(stream, &graph{0}) && !status{0}) status{0} = CUBLAS_STATUS_EXECUTION_FAILED;",
      repro_call.suffix);
  out.write_line("if (cudaGraphExec_t replay; !status{0} && !cudaGraphInstantiateWithFlags(&replay, graph{0}, 0)) {{",
                 repro_call.suffix);
  for (int launch = 0; launch < graph_launches(repro_call.call); ++launch)
    out.write_line("cudaGraphLaunch(replay, stream);");
  out.write_line("}}");
}

}  // namespace

void write_cublas_call(CodeWriter& out, const ReproCall& repro_call, const ContractResult& contract) {
  const Call& call = repro_call.call;
  if (uses_pointer_arrays(call)) write_pointer_arrays(out, repro_call, get_valid_call(call, contract));
  out.write_line("std::vector<cublasStatus_t> allowed{} = {{{}}};", repro_call.suffix,
                 format_allowed_statuses(contract));
  if (call.side_stream) out.write_line("synchronize(), std::swap(stream, other_stream);");
  if (call.graph) out.write_line("cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);");
  out.write_line("cublasStatus_t status{} = [&] {{", repro_call.suffix);
  for (const auto& [role, real, imaginary] :
       {std::tuple{OperandRole::alpha, call.alpha, call.alpha_im}, {OperandRole::beta, call.beta, call.beta_im}}) {
    if (is_grouped(call.op) || !format_argument(repro_call, role).starts_with('&')) continue;
    out.write_line("const {} host_{} = {};", get_scalar_type_name(call), to_string(role, call),
                   format_scalar_literal(call, real, imaginary));
  }
  if (call.op == Op::lt || call.workspace != kDefaultWorkspace) write_workspace(out, call);
  if (call.op == Op::lt) {
    write_lt_call(out, repro_call, contract);
  } else {
    write_cublas_api_call(out, repro_call);
  }
  out.write_line("}}();");
  if (call.graph) write_capture(out, repro_call);
  if (call.side_stream) out.write_line("synchronize(), std::swap(stream, other_stream);");
}

}  // namespace gemmfuzz
