// TensorFlow prints row-major sizes and computes the transposed product, so its operands swap, and so do m and n.

#include "log_formats.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

struct Message {
  const LogRecord* record;
  std::string routine, m, n, k;
};

struct PrintedOperand {
  std::vector<std::string> shape;
  std::optional<bool> is_transposed;
};

/// `rows` and `columns` are those of the operand as it enters the product.
PrintedOperand parse_printed_operand(const LogRecord& record, const RE2& shape, const RE2& flag,
                                     const std::string& rows, const std::string& columns) {
  const std::string text = record.find(shape);
  const std::vector<std::string_view> sizes = split(text, ",");
  PrintedOperand operand{{sizes.begin(), sizes.end()}, {}};
  if (rows != columns && sizes.size() >= 2) operand.is_transposed = sizes.back() != columns;
  if (const std::string flag_value = record.find(flag); !operand.is_transposed && !flag_value.empty())
    operand.is_transposed = flag_value == "true";
  return operand;
}

void add_type(PartialCall& partial_call, const LogRecord& record) {
  static const RE2 type_pattern("T=DT_(FLOAT|DOUBLE|HALF|BFLOAT16|COMPLEX64|COMPLEX128)");
  static const std::unordered_map<std::string, std::string> types = {{"", ""},
                                                                     {"FLOAT", "f32"},
                                                                     {"DOUBLE", "f64"},
                                                                     {"HALF", "f16"},
                                                                     {"BFLOAT16", "bf16"},
                                                                     {"COMPLEX64", "c32"},
                                                                     {"COMPLEX128", "c64"}};
  const bool is_vector = partial_call.lines().front().starts_with("gemv");
  partial_call.set_or_assume_key(
      "type", types.at(record.find(type_pattern)),
      is_vector ? std::vector<std::string>{"f32", "f64"} : std::vector<std::string>{"f32", "f16", "f64"});
}

void add_transpose(PartialCall& partial_call, std::string_view key, std::optional<bool> is_transposed) {
  partial_call.set_or_assume_key(key, !is_transposed ? "" : *is_transposed ? "T" : "N", {"N", "T"});
}

PartialCall make_gemv_call(const Message& message, const PrintedOperand& a) {
  PartialCall partial_call("gemv");
  // Older releases print the m and n of the gemv call itself, and no k.
  const bool has_gemv_sizes = message.k.empty();
  const bool is_transposed = !has_gemv_sizes && !a.is_transposed.value_or(false);
  partial_call.set_or_assume_key(
      "trans",
      has_gemv_sizes || !a.is_transposed ? ""
      : is_transposed                    ? "T"
                                         : "N",
      is_transposed ? std::vector<std::string>{"T", "N"} : std::vector<std::string>{"N", "T"});
  partial_call.set_key("m", is_transposed ? message.k : message.m);
  partial_call.set_key("n", has_gemv_sizes ? message.n : is_transposed ? message.m : message.k);
  return partial_call;
}

/// Only the node name distinguishes a forward convolution from its gradients.
void add_convolution(PartialCall& partial_call, const LogRecord& record) {
  static const RE2 forward("(Conv[23]D[^B])");
  const std::string pass = record.contains("BackpropInput")    ? "BackpropInput"
                           : record.contains("BackpropFilter") ? "BackpropFilter"
                                                               : record.find(forward);
  add_transpose(partial_call, "transa", pass.empty() ? std::nullopt : std::optional(pass == "BackpropInput"));
  add_transpose(partial_call, "transb", pass.empty() ? std::nullopt : std::optional(pass == "BackpropFilter"));
}

PartialCall make_gemm_call(const Message& message, const PrintedOperand& a, const PrintedOperand& b) {
  const bool is_batched = message.routine.ends_with("Batched");
  PartialCall partial_call(!is_batched                                   ? "gemm"
                           : message.routine.ends_with("StridedBatched") ? "gemm_strided"
                                                                         : "gemm_batched");
  partial_call.set_key("m", message.n);
  partial_call.set_key("n", message.m);
  partial_call.set_key("k", message.k);
  if (a.shape.empty()) {
    add_convolution(partial_call, *message.record);
    return partial_call;
  }
  add_transpose(partial_call, "transa", b.is_transposed);
  add_transpose(partial_call, "transb", a.is_transposed);
  if (!is_batched) return partial_call;
  const auto get_batch_count = [](const PrintedOperand& operand) {
    return operand.shape.size() > 2 ? operand.shape[0] : "1";
  };
  const std::string printed = message.record->get_token_after("batch_size=");
  const std::string batch = !printed.empty()            ? printed
                            : get_batch_count(a) != "1" ? get_batch_count(a)
                                                        : get_batch_count(b);
  partial_call.set_key("batch", batch);
  if (batch != "1" && get_batch_count(b) == "1") partial_call.set_key("strideA", "0");
  if (batch != "1" && get_batch_count(a) == "1") partial_call.set_key("strideB", "0");
  return partial_call;
}

void read_tensorflow(const LogRecord& record, ParsedLogBuilder& builder) {
  static const RE2 sizes(R"(^Blas(\w+?)launchfailed:(?:a\.shape=[^m]*)?m=(\d+),n=(\d+)(?:,k=(\d+))?)");
  static const RE2 shape_a(R"(a\.shape=[\[(]([\d,]+))");
  static const RE2 shape_b(R"(b\.shape=[\[(]([\d,]+))");
  static const RE2 flag_a("(?:transpose_a|adj_x)=(true|false)");
  static const RE2 flag_b("(?:transpose_b|adj_y)=(true|false)");
  Message message{&record, {}, {}, {}, {}};
  const bool has_sizes = RE2::PartialMatch(record.piece(), sizes, &message.routine, &message.m, &message.n, &message.k);
  const bool is_vector = message.routine.ends_with("GEMV");
  const bool is_truncated = message.k.empty() && (!is_vector || record.contains("a.shape"));
  if (!has_sizes || is_truncated)
    return builder.add_diagnostic(LogDiagnostic::Category::failure,
                                  "a TensorFlow product failed, but the line is cut before its sizes end");
  const PrintedOperand a = parse_printed_operand(record, shape_a, flag_a, message.m, message.k);
  PartialCall partial_call =
      is_vector ? make_gemv_call(message, a)
                : make_gemm_call(message, a, parse_printed_operand(record, shape_b, flag_b, message.k, message.n));
  add_type(partial_call, record);
  builder.record_failed_call(partial_call);
}

}  // namespace

LogFormat tensorflow_format() { return {"Blas[xSD]?GEM[MV](?:Batched|StridedBatched)?launchfailed", read_tensorflow}; }

}  // namespace gemmfuzz
