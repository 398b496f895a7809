// Parses an XLA instruction: a `dot` or a custom call to cuBLAS.

#include <algorithm>
#include <charconv>

#include "log_formats.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

std::vector<std::int64_t> parse_integer_list(std::string_view list) {
  std::vector<std::int64_t> numbers;
  for (const std::string_view token : split(list, ",\"\\")) {
    std::int64_t number = kSaturationLimit;  // from_chars leaves this value on overflow.
    std::from_chars(token.begin(), token.end(), number);
    numbers.push_back(number);
  }
  return numbers;
}

struct Array {
  std::string type;
  std::vector<std::int64_t> sizes;
  std::int64_t minor = 0;  ///< The dimension whose elements are adjacent.
};

std::optional<Array> consume_array(re2::StringPiece& text) {
  static const RE2 array(R"((f8e4m3fn|f8e5m2|bf16|f16|f32|f64|c64|c128|s8|s32)\[([\d,]+)\](?:\{(\d+))?)");
  static const std::unordered_map<std::string, std::string> renamed = {
      {"f8e4m3fn", "e4m3"}, {"f8e5m2", "e5m2"}, {"c64", "c32"}, {"c128", "c64"}, {"s8", "i8"}, {"s32", "i32"}};
  std::string type;
  std::string sizes;
  std::string minor;
  if (!RE2::FindAndConsume(&text, array, &type, &sizes, &minor)) return std::nullopt;
  Array found{renamed.contains(type) ? renamed.at(type) : type, parse_integer_list(sizes)};
  found.minor = minor.empty() ? std::ssize(found.sizes) - 1 : parse_integer_list(minor).front();
  return found;
}

struct Factor {
  std::string type;
  std::int64_t length = 1, k = 1, batch = 1;
  bool is_k_minor = false;
};

RE2 make_dimensions_pattern(const std::string& label) { return {label + R"(_dim\w*[\\":=]*[\[{]([\d,"\\]*))"}; }

struct DimensionPatterns {
  RE2 contracting, batch;
};

std::optional<Factor> make_factor(const std::optional<Array>& array, const LogRecord& record,
                                  const DimensionPatterns& patterns) {
  const std::vector<std::int64_t> contracting = parse_integer_list(record.find(patterns.contracting));
  const std::vector<std::int64_t> batches = parse_integer_list(record.find(patterns.batch));
  if (!array || contracting.empty()) return std::nullopt;
  Factor factor{.type = array->type, .is_k_minor = std::ranges::contains(contracting, array->minor)};
  for (std::int64_t axis = 0; axis < std::ssize(array->sizes); ++axis) {
    std::int64_t& size = std::ranges::contains(contracting, axis) ? factor.k
                         : std::ranges::contains(batches, axis)   ? factor.batch
                                                                  : factor.length;
    size = saturating_multiply(size, array->sizes[static_cast<std::size_t>(axis)]);
  }
  return factor;
}

void read_xla(const LogRecord& record, ParsedLogBuilder& builder) {
  if (record.text.starts_with("custom-call") && !record.contains("__cublas")) return;
  const std::string_view result_text = record.before.substr(std::min(record.before.rfind('='), record.before.size()));
  re2::StringPiece before = to_string_piece(result_text);
  re2::StringPiece operands = record.piece().substr(0, record.text.find(')'));
  const std::optional<Array> result = consume_array(before);
  static const DimensionPatterns lhs{make_dimensions_pattern("lhs_contracting"), make_dimensions_pattern("lhs_batch")};
  static const DimensionPatterns rhs{make_dimensions_pattern("rhs_contracting"), make_dimensions_pattern("rhs_batch")};
  std::optional<Factor> a = make_factor(consume_array(operands), record, lhs);
  std::optional<Factor> b = make_factor(consume_array(operands), record, rhs);
  if (!result || !a || !b) return;
  // A row-major result is computed transposed.
  if (result->minor == std::ssize(result->sizes) - 1) std::swap(a, b);
  PartialCall partial_call(record.contains("cublas$lt") || a->type.starts_with('e') ? "lt"
                           : a->batch > 1                                           ? "gemm_strided"
                                                                                    : "gemm");
  for (const auto& [key, value] : {std::pair{"type", a->type},
                                   {"type_b", b->type},
                                   {"out", result->type},
                                   {"transa", a->is_k_minor ? "T" : "N"},
                                   {"transb", b->is_k_minor ? "N" : "T"},
                                   {"m", std::to_string(a->length)},
                                   {"n", std::to_string(b->length)},
                                   {"k", std::to_string(a->k)}}) {
    partial_call.set_key(key, value);
  }
  if (a->batch > 1) partial_call.set_key("batch", std::to_string(a->batch));
  static const RE2 alpha(R"(alpha_real[\\":]*(-?\d+(?:\.\d+)?),)");
  static const RE2 beta(R"(beta[\\":]*(-?\d+(?:\.\d+)?),)");
  partial_call.set_or_assume_key("alpha", record.find(alpha));
  partial_call.set_or_assume_key("beta", record.find(beta));
  partial_call.assume_key("compute");
  static const RE2 error_pattern("(?i)fail|error|mismatch");
  RE2::PartialMatch(to_string_piece(record.before), error_pattern) ? builder.record_failed_call(partial_call)
                                                                   : builder.record_logged_call(partial_call);
}

}  // namespace

LogFormat xla_format() { return {R"(custom-call\(|dot\()", read_xla}; }

}  // namespace gemmfuzz
