// Parses a call in StreamExecutor's verbose log, which is column-major.

#include "log_formats.h"

namespace gemmfuzz {
namespace {

void read_stream_executor(const LogRecord& full_record, ParsedLogBuilder& builder) {
  static const RE2 operations(
      R"(transa=(NoT|T|ConjugateT)ranspose,transb=(NoT|T|ConjugateT)ranspose,m=-?\d+,n=-?\d+,k=-?\d+,)");
  const LogRecord record{{}, full_record.text.substr(0, full_record.text.find(')'))};
  std::string transa;
  std::string transb;
  if (!RE2::PartialMatch(record.piece(), operations, &transa, &transb)) return;
  const bool is_strided = record.contains("StridedBatched");
  PartialCall partial_call(is_strided ? "gemm_strided" : record.contains("Batched") ? "gemm_batched" : "gemm");
  partial_call.set_key("transa", transa.substr(0, 1));
  partial_call.set_key("transb", transb.substr(0, 1));
  for (const std::string key : {"m", "n", "k", "lda", "ldb", "ldc"})
    partial_call.set_or_assume_key(key, record.get_token_after("," + key + "="));
  static const RE2 alpha(R"(,alpha=(-?\d+(?:\.\d+)?),)");
  static const RE2 beta(R"(,beta=(-?\d+(?:\.\d+)?),)");
  partial_call.set_or_assume_key("alpha", record.find(alpha));
  partial_call.set_or_assume_key("beta", record.find(beta));
  if (record.contains("Batched")) partial_call.set_or_assume_key("batch", record.get_token_after("batch_count="));
  for (const auto& [key, label] :
       {std::pair{"strideA", "stride_a="}, {"strideB", "stride_b="}, {"strideC", "stride_c="}}) {
    if (is_strided) partial_call.set_or_assume_key(key, record.get_token_after(label));
  }
  if (record.contains("WithAlgorithm")) partial_call.set_key("api", "ex");
  partial_call.assume_key("type", {record.contains("computation_type=f64")   ? "f64"
                                   : record.contains("computation_type=f16") ? "f16"
                                                                             : "f32"});
  builder.record_logged_call(partial_call);
}

}  // namespace

LogFormat stream_executor_format() { return {"ThenBlasGemm", read_stream_executor}; }

}  // namespace gemmfuzz
