#include <fmt/ranges.h>

#include "model/cublas_attributes.h"
#include "model/routine_name.h"
#include "repro/emitters.h"

namespace gemmfuzz {
namespace {

/// A routine's arguments, in the order that all of them share.
class ArgumentList {
 public:
  ArgumentList(CodeWriter& out, const ReproCall& repro_call) : out_(&out), repro_call_(&repro_call) {}

  void add(std::string text) { texts_.push_back(std::move(text)); }

  /// A grouped call passes an array where any other passes one value.
  template <typename Print>
  void add_per_group(std::string_view type, std::string_view name, Print print) {
    const Call& call = repro_call_->call;
    if (!is_grouped(call.op)) return add(print(call));
    std::vector<std::string> values;
    values.reserve(static_cast<std::size_t>(call.groups));
    for (std::int64_t group = 0; group < call.groups; ++group) values.push_back(print(get_group(call, group)));
    out_->write_line("const {} each_{}[] = {{{}}};", type, name, fmt::join(values, ", "));
    add(fmt::format("each_{}", name));
  }

  void add_index(std::string_view name, std::int64_t Call::* member) {
    add_per_group(repro_call_->call.index_bits == 64 ? "int64_t" : "int", name,
                  [&](const Call& call) { return fmt::to_string(call.*member); });
  }

  void add_operation(std::string_view name, Transpose Call::* member) {
    add_per_group("cublasOperation_t", name, [&](const Call& call) { return format_enumerator(call.*member); });
  }

  void add_scalar(OperandRole role, double Call::* member) {
    const Call& full_call = repro_call_->call;
    if (!is_grouped(full_call.op)) return add(format_argument(*repro_call_, role));
    add_per_group(get_scalar_type_name(full_call), to_string(role, full_call),
                  [&](const Call& call) { return format_scalar_literal(call, call.*member, 0); });
  }

  void add_matrix(OperandRole role, DataType type, std::string_view index_name, std::int64_t Call::* index_member,
                  std::int64_t stride) {
    const Call& call = repro_call_->call;
    add(format_argument(*repro_call_, role));
    if (takes_type_arguments(call.api)) add(format_enumerator(type));
    add_index(index_name, index_member);
    if (is_strided(call.op)) add(fmt::to_string(stride));
  }

  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  CodeWriter* out_;
  const ReproCall* repro_call_;
  std::vector<std::string> texts_{"handle"};
};

void write_modes(CodeWriter& out, const ReproCall& repro_call) {
  const Call& call = repro_call.call;
  // In a sequence, an earlier call may have changed a setting, so defaults are set too.
  const bool sets_all = !repro_call.suffix.empty();
  out.write_line("TRY(cublasSetStream(handle, stream));");
  if (call.workspace != kDefaultWorkspace)
    out.write_line("TRY(cublasSetWorkspace(handle, workspace, {}));", call.workspace);
  if (sets_all || call.scalars != PointerMode::host) {
    out.write_line("TRY(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_{}));",
                   call.scalars == PointerMode::host ? "HOST" : "DEVICE");
  }
  for (const auto& [setter, type, value] : handle_settings(call)) {
    if (sets_all || value != 0) out.write_line("TRY({}(handle, {}({})));", setter, type, value);
  }
}

}  // namespace

void write_cublas_api_call(CodeWriter& out, const ReproCall& repro_call) {
  const Call& call = repro_call.call;
  const bool is_vector = is_gemv(call.op);
  write_modes(out, repro_call);
  ArgumentList list(out, repro_call);
  list.add_operation("transa", &Call::transa);
  if (!is_vector) list.add_operation("transb", &Call::transb);
  list.add_index("m", &Call::m);
  list.add_index("n", &Call::n);
  if (!is_vector) list.add_index("k", &Call::k);
  list.add_scalar(OperandRole::alpha, &Call::alpha);
  list.add_matrix(OperandRole::a, call.type, "lda", &Call::lda, call.stride_a);
  list.add_matrix(OperandRole::b, call.type_b, "ldb", is_vector ? &Call::incx : &Call::ldb, call.stride_b);
  list.add_scalar(OperandRole::beta, &Call::beta);
  list.add_matrix(OperandRole::d, call.out, "ldc", is_vector ? &Call::incy : &Call::ldc, call.stride_c);
  if (is_grouped(call.op)) list.add(fmt::to_string(call.groups));
  if (takes_batch(call.op)) list.add_index("batch", &Call::batch);
  if (call.api == EntryPoint::ex) list.add(format_enumerator(call.compute));
  if (call.api == EntryPoint::ex && !is_grouped(call.op)) {
    list.add(call.algo == kDefaultGemmAlgo ? "CUBLAS_GEMM_DEFAULT" : fmt::format("cublasGemmAlgo_t({})", call.algo));
  }
  out.write_line("return {}({});", routine_name(call), fmt::join(list.texts(), ", "));
}

}  // namespace gemmfuzz
