// Parses the output of CUBLAS_LOGINFO_DBG: a block for each call, with a line for each argument.

#include "log_formats.h"
#include "model/cuda_names.h"
#include "model/keys.h"

namespace gemmfuzz {
namespace {

/// Returns the value of the argument `name`. For an enumerator, that is the number in parentheses.
std::string get_logged_argument(const LogRecord& record, const std::string& name) {
  const std::size_t found = record.text.find("i!" + name + ":");
  if (found == std::string_view::npos) return {};
  const LogRecord rest{{}, record.text.substr(found, record.text.find("i!", found + 2) - found)};
  const std::string value = rest.get_token_after("val=");
  return value.starts_with('C') ? rest.get_token_after(value + "(") : value;
}

void add_logged_types(PartialCall& partial_call, const LogRecord& record, const std::string& type_prefix, bool is_ex) {
  static const std::unordered_map<std::string, std::pair<const char*, const char*>> typed = {
      {"S", {"f32", "f32"}},    {"D", {"f64", "f64"}},   {"C", {"c32", "c32"}},   {"Z", {"c64", "c64"}},
      {"H", {"f16", "f16"}},    {"HSH", {"f16", "f16"}}, {"HSS", {"f16", "f32"}}, {"TST", {"bf16", "bf16"}},
      {"TSS", {"bf16", "f32"}}, {"", {"f32", "f32"}}};
  if (!is_ex) {
    partial_call.set_key("type", typed.at(type_prefix).first);
    partial_call.set_key("out", typed.at(type_prefix).second);
    if (type_prefix == "H") partial_call.set_key("compute", "f16");
    return;
  }
  partial_call.set_key("api", type_prefix.empty() ? "ex" : "typed_ex");
  for (const auto& [key, name] : {std::pair{"type", "Atype"}, {"type_b", "Btype"}, {"out", "Ctype"}})
    partial_call.set_or_assume_key(key, parse_cuda_type(get_logged_argument(record, name)));
  if (!type_prefix.empty()) return;
  // Programs written before CUDA 11 pass a data type.
  const std::string compute = get_logged_argument(record, "computeType");
  const std::string as_type = parse_cuda_type(compute);
  partial_call.set_or_assume_key("compute", as_type == "f16" || as_type == "f32" || as_type == "f64" || as_type == "i32"
                                                ? as_type
                                                : parse_cuda_compute_type(compute));
  partial_call.set_or_assume_key("algo", get_logged_argument(record, "algo"));
}

void add_math_mode(PartialCall& partial_call, const LogRecord& record) {
  const std::string mode = record.get_token_after("MathMode=");
  for (const auto& [math, name] : kMathNames) {
    if (!mode.starts_with("CUBLAS_" + std::string(name))) continue;
    partial_call.set_key("math", get_key<&Call::math>().print(static_cast<Value>(math)));
    return record.contains("DISALLOW_REDUCED") ? partial_call.set_key("reduce", "compute") : void();
  }
  partial_call.assume_key("math");
}

void read_api_log(const LogRecord& record, ParsedLogBuilder& builder) {
  static const RE2 heading(
      R"(^I!cuBLAS\(v([\d.]+)\)functioncublasStatus_t(?:__cdecl|__stdcall)?cublas(HSH|HSS|TST|TSS|[SDCZH]|)[Gg]em([mv])(3m|)(StridedBatched|Batched|)(Ex|)(?:_v2)?(_64|)\()");
  constexpr std::size_t kMaxHeadingLength = 120;
  std::array<std::string, 7> parts;
  auto& [version, type_prefix, family, gauss, batching, ex, int64_suffix] = parts;
  if (!RE2::PartialMatch(record.piece().substr(0, kMaxHeadingLength), heading, &version, &type_prefix, &family, &gauss,
                         &batching, &ex, &int64_suffix))
    return;
  builder.record_version(version);
  const bool is_vector = family == "v";
  if (is_vector && (!ex.empty() || !gauss.empty() || type_prefix == "H")) return;
  PartialCall partial_call("gem" + family + (batching.empty() ? "" : batching == "Batched" ? "_batched" : "_strided"));
  for (const std::string& size :
       is_vector ? std::vector<std::string>{"m", "n"} : std::vector<std::string>{"m", "n", "k"}) {
    const std::string value = get_logged_argument(record, size);
    if (value.empty()) return;
    partial_call.set_key(size, value);
  }
  add_logged_types(partial_call, record, type_prefix, !ex.empty());
  if (!gauss.empty() && ex.empty()) partial_call.set_key("api", "3m");
  std::vector<std::string> keys = is_vector ? std::vector<std::string>{"trans", "lda", "incx", "incy"}
                                            : std::vector<std::string>{"transa", "transb", "lda", "ldb", "ldc"};
  if (batching == "StridedBatched")
    keys.insert(keys.end(), {"strideA", is_vector ? "stridex" : "strideB", is_vector ? "stridey" : "strideC"});
  for (const std::string& key : keys) partial_call.set_or_assume_key(key, get_logged_argument(record, key));
  if (!batching.empty()) partial_call.set_or_assume_key("batch", get_logged_argument(record, "batchCount"));
  if (!int64_suffix.empty()) partial_call.set_key("index", "64");
  add_math_mode(partial_call, record);
  for (const char* key : {"alpha", "beta"}) partial_call.assume_key(key);
  builder.record_logged_call(partial_call);
}

}  // namespace

LogFormat api_log_format() { return {R"(I!cuBLAS\(v)", read_api_log}; }

}  // namespace gemmfuzz
