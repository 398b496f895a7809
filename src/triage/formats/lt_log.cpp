// Parses the output of CUBLASLT_LOG_LEVEL, which omits fields that have their default value.

#include <algorithm>

#include "log_formats.h"
#include "model/keys.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

/// Returns the bracketed section `label=[...`, or an empty record if it is missing or truncated.
LogRecord get_bracketed_section(const LogRecord& record, const std::string& label) {
  const std::size_t start = record.text.find(label + "=[");
  const std::size_t end = record.text.find(']', start);
  return {
      {},
      start == std::string_view::npos || end == std::string_view::npos ? "" : record.text.substr(start, end - start)};
}

void add_layout(PartialCall& partial_call, const LogRecord& matrix, const std::string& operand_name,
                const std::string& ld, bool is_batched) {
  partial_call.set_or_assume_key(ld, matrix.get_token_after("ld="));
  const std::string stride = matrix.get_token_after("stridedBatchOffset=");
  if (is_batched) partial_call.set_key("stride" + operand_name, stride.empty() ? "0" : stride);
  if (matrix.get_token_after("order=") == "ORDER_ROW" && operand_name != "D")
    partial_call.set_key("order" + operand_name, "row");
}

void add_operation(PartialCall& partial_call, const LogRecord& operation) {
  constexpr std::string_view kCompute = "COMPUTE_";
  const std::string compute = operation.get_token_after("computeType=");
  partial_call.set_or_assume_key(
      "compute", parse_cuda_compute_type(std::string_view(compute).substr(std::min(compute.size(), kCompute.size()))));
  const std::string epilogue = operation.get_token_after("epilogue=EPILOGUE_");
  const auto& names = get_key<&Call::epilogue>().names;
  if (std::ranges::any_of(names, [&](const NamedValue& name) { return equals_normalized(name.text, epilogue); }))
    partial_call.set_key("epilogue", epilogue);
  for (const auto& [key, label] : {std::pair{"scale_a", "aScalePointer"}, {"scale_b", "bScalePointer"}}) {
    if (operation.contains(label)) partial_call.assume_key(key);
  }
}

void read_trace(const LogRecord& record, ParsedLogBuilder& builder) {
  const LogRecord a = get_bracketed_section(record, "Adesc");
  const LogRecord b = get_bracketed_section(record, "Bdesc");
  const LogRecord c = get_bracketed_section(record, "Cdesc");
  const LogRecord d = get_bracketed_section(record, "Ddesc");
  const LogRecord operation = get_bracketed_section(record, "computeDesc");
  const auto is_complete = [](const LogRecord& matrix) {
    return !matrix.get_token_after("cols=").empty() && !matrix.get_token_after("rows=").empty() &&
           !parse_cuda_type(matrix.get_token_after("type=")).empty();
  };
  if (!is_complete(a) || !is_complete(b) || !is_complete(c)) return;

  PartialCall partial_call("lt");
  const std::string c_type = parse_cuda_type(c.get_token_after("type="));
  const std::string out = is_complete(d) ? parse_cuda_type(d.get_token_after("type=")) : c_type;
  partial_call.set_key("type", parse_cuda_type(a.get_token_after("type=")));
  partial_call.set_key("type_b", parse_cuda_type(b.get_token_after("type=")));
  partial_call.set_key("out", out);
  if (out == "e4m3" || out == "e5m2") partial_call.set_key("type_c", c_type);
  partial_call.set_key("m", c.get_token_after("rows="));
  partial_call.set_key("n", c.get_token_after("cols="));
  const std::string transa = operation.get_token_after("transa=OP_");
  // If the line is truncated before computeDesc, the transposes are inferred from the shapes.
  const bool is_a_transposed = operation.text.empty() ? a.get_token_after("rows=") != c.get_token_after("rows=")
                                                      : !transa.empty() && transa != "N";
  const bool is_b_transposed = operation.text.empty() && b.get_token_after("cols=") != c.get_token_after("cols=");
  partial_call.set_key("k", a.get_token_after(is_a_transposed ? "rows=" : "cols="));
  for (const auto& [key, is_transposed] :
       {std::pair<std::string, bool>{"transa", is_a_transposed}, {"transb", is_b_transposed}}) {
    const std::string logged_value = operation.get_token_after(key + "=OP_");
    partial_call.set_or_assume_key(key,
                                   operation.text.empty() ? ""
                                   : logged_value.empty() ? "N"
                                                          : logged_value.substr(0, 1),
                                   {is_transposed ? "T" : "N"});
  }
  const std::string batch = c.get_token_after("batchCount=");
  if (!batch.empty()) partial_call.set_key("batch", batch);
  add_layout(partial_call, a, "A", "lda", !batch.empty());
  add_layout(partial_call, b, "B", "ldb", !batch.empty());
  add_layout(partial_call, c, "C", "ldc", !batch.empty());
  if (record.get_token_after("outOfPlace=") == "1" || out != c_type) {
    partial_call.set_key("inplace", "0");
    add_layout(partial_call, d, "D", "ldd", !batch.empty());
  }
  add_operation(partial_call, operation);
  static const RE2 beta(R"(beta=(-?\d+(?:\.\d+)?)outOfPlace)");
  partial_call.set_or_assume_key("beta", record.find(beta));
  partial_call.assume_key("alpha");
  builder.record_logged_call(partial_call);
}

void read_lt_log(const LogRecord& record, ParsedLogBuilder& builder) {
  static const RE2 heading(R"(^\[cublasLt\]\[\d+\]\[(Trace|Error)\]\[(\w+)\])");
  static const RE2 caller_error(R"((?i)^[^.]*(mismatch|must|invalid|illegal))");
  static const RE2 unsupported_error(R"((?i)^[^.]*(unsupported|notsupported))");
  std::string level;
  std::string routine;
  re2::StringPiece reason = record.piece();
  if (!RE2::Consume(&reason, heading, &level, &routine)) return;
  if (level == "Trace") return routine.ends_with("Matmul") ? read_trace(record, builder) : void();
  constexpr std::size_t kMaxReason = 200;
  reason = reason.substr(0, kMaxReason);
  builder.record_routine(routine);
  if (RE2::PartialMatch(reason, unsupported_error))
    return builder.add_diagnostic(LogDiagnostic::Category::unsupported,
                                  "cuBLASLt says that it lacks this configuration",
                                  "Change what the quoted line names.");
  if (RE2::PartialMatch(reason, caller_error))
    return builder.add_diagnostic(LogDiagnostic::Category::caller, "cuBLASLt names a rule that the arguments break",
                                  "Correct what the quoted line names.");
  builder.add_diagnostic(LogDiagnostic::Category::failure, "cuBLASLt logged an error");
}

}  // namespace

LogFormat lt_log_format() { return {R"(\[cublasLt\])", read_lt_log}; }

}  // namespace gemmfuzz
