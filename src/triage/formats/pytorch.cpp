// PyTorch's cuBLASLt messages are already column-major, and their type codes are the CUDA enumerator values.

#include <ranges>

#include "log_formats.h"

namespace gemmfuzz {
namespace {

void add_pytorch_types(PartialCall& partial_call, const LogRecord& record, bool is_scaled) {
  const std::string all = parse_cuda_type(record.get_token_after("abcType"));
  const std::string inputs = all.empty() ? parse_cuda_type(record.get_token_after("abType")) : all;
  const std::string out = all.empty() ? parse_cuda_type(record.get_token_after("cType")) : all;
  partial_call.set_or_assume_key(
      "type", inputs, is_scaled ? std::vector<std::string>{"e4m3"} : std::vector<std::string>{"f16", "bf16", "f32"});
  if (!out.empty() || is_scaled) partial_call.set_or_assume_key("out", out);
  partial_call.set_or_assume_key("compute", parse_cuda_compute_type(record.get_token_after("computeType")), {});
  const bool has_bias = !all.empty() || record.before.contains("gemm_and_bias");
  if (has_bias) partial_call.set_key("epilogue", "bias");
}

void read_pytorch(const LogRecord& full_record, ParsedLogBuilder& builder) {
  static const RE2 sizes(R"(^transpose_mat1([01tnc])transpose_mat2([01tnc])m(\d+)n(\d+)k(\d+))");
  constexpr std::size_t kMaxMessageLength = 240;
  const LogRecord record{full_record.before, full_record.text.substr(0, kMaxMessageLength)};
  std::array<std::string, 5> captures;
  builder.record_routine("cublasLtMatmul");
  if (!RE2::PartialMatch(record.piece(), sizes, captures.data(), &captures[1], &captures[2], &captures[3],
                         &captures[4]))
    return;
  PartialCall partial_call("lt");
  const std::array keys = {"transa", "transb", "m", "n", "k"};
  for (const auto& [key, value] : std::views::zip(keys, captures)) partial_call.set_key(key, value);
  add_pytorch_types(partial_call, record, captures[0] != "0" && captures[0] != "1");
  for (const auto& [key, label] : {std::pair{"lda", "mat1_ld"}, {"ldb", "mat2_ld"}, {"ldc", "result_ld"}})
    partial_call.set_or_assume_key(key, record.get_token_after(label));
  partial_call.assume_key("alpha");
  builder.record_failed_call(partial_call);
}

}  // namespace

LogFormat pytorch_format() { return {"transpose_mat1", read_pytorch}; }

}  // namespace gemmfuzz
