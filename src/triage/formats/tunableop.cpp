// Parses a row of PyTorch's TunableOp results.

#include <ranges>

#include "log_formats.h"

namespace gemmfuzz {
namespace {

/// A scaled product names the types of A, B and the result, in that order.
void add_named_types(PartialCall& partial_call, const std::string& names) {
  static const RE2 name("(complex<float>|complex<double>|float|double|Half|BFloat16|tf32|e4m3|e5m2)");
  static const std::unordered_map<std::string, std::string> types = {
      {"complex<float>", "c32"}, {"complex<double>", "c64"}, {"float", "f32"}, {"double", "f64"},
      {"Half", "f16"},           {"BFloat16", "bf16"},       {"tf32", "f32"},  {"e4m3", "e4m3"},
      {"e5m2", "e5m2"}};
  re2::StringPiece rest(names);
  std::string found;
  for (const std::string_view key : {"type", "type_b", "out"}) {
    if (!RE2::FindAndConsume(&rest, name, &found)) return key == "type" ? partial_call.assume_key(key) : void();
    partial_call.set_key(key, types.at(found));
    if (found == "tf32") partial_call.set_key("compute", "fast_tf32");
  }
}

void read_tunableop(const LogRecord& record, ParsedLogBuilder& builder) {
  static const RE2 row(
      R"(^(\w+?)TunableOp_([^,]+)_[NTC]{2},([ntc])([ntc])_(\d+)_(\d+)_(\d+)(?:_B_(\d+))?(?:_ld_(\d+)_(\d+)_(\d+))?[_,])");
  std::string op;
  std::string types;
  std::array<std::string, 9> captures;
  if (!RE2::PartialMatch(record.piece(), row, &op, &types, captures.data(), &captures[1], &captures[2], &captures[3],
                         &captures[4], &captures[5], &captures[6], &captures[7], &captures[8]))
    return;
  PartialCall partial_call(op == "Gemm" ? "gemm" : op == "GemmStridedBatched" ? "gemm_strided" : "lt");
  add_named_types(partial_call, types);
  const std::array<std::string_view, 9> keys = {"transa", "transb", "m", "n", "k", "batch", "lda", "ldb", "ldc"};
  for (const auto& [key, value] : std::views::zip(keys, captures)) {
    if (key != "batch" || op == "GemmStridedBatched") partial_call.set_or_assume_key(key, value);
  }
  if (op == "GemmAndBias") partial_call.set_key("epilogue", "bias");
  for (const char* key : {"alpha", "beta"}) partial_call.assume_key(key);
  builder.record_logged_call(partial_call);
}

}  // namespace

LogFormat tunableop_format() {
  return {"(?:ScaledGemm|GemmAndBias|GemmStridedBatched|Gemm)TunableOp_", read_tunableop};
}

}  // namespace gemmfuzz
