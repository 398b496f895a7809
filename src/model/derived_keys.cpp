#include "model/derived_keys.h"

#include <fmt/format.h>

#include <array>

#include "model/contract.h"
#include "model/cublas_attributes.h"
#include "model/layout.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

template <OperandRole role>
Value get_padding(const Call& call) {
  const OperandLayout layout = get_layout(call, role);
  if (is_gemv(call.op) && role != OperandRole::a) return layout.strides[0] - 1;
  return leading_dimension(call, role) - stored_shape(call, role).length;
}

template <OperandRole role>
Value get_ld_bytes(const Call& call) {
  const bool is_vector = is_gemv(call.op) && role != OperandRole::a;
  return is_vector ? 0 : saturating_multiply(leading_dimension(call, role), get_size(get_layout(call, role).type));
}

template <OperandRole role>
Value get_extent(const Call& call) {
  return has_operand(call, role) || role == OperandRole::c ? get_layout(call, role).extent : 0;
}

template <OperandRole role>
Value get_column_alignment(const Call& call) {
  return matrix_alignment(call, role);
}

Value get_max_extent(const Call& call) {
  return std::max({get_extent<OperandRole::a>(call), get_extent<OperandRole::b>(call), get_extent<OperandRole::c>(call),
                   get_extent<OperandRole::d>(call)});
}

Value get_min_pointer_alignment(const Call& call) {
  Value min_alignment = kDefaultAlignment;
  for (std::int64_t group = 0; group < std::min<std::int64_t>(call.groups, 2); ++group) {
    const Call part = get_group(call, group);
    for (const OperandRole role : kMatrices) min_alignment = std::min(min_alignment, pointer_alignment(part, role));
  }
  return min_alignment;
}

Key make_derived_key(std::string_view name, Value (*get)(const Call&), std::string_view help,
                     KeyCategory category = KeyCategory::number) {
  return {name,    {},  category, {},   -kSaturationLimit,  kSaturationLimit, nullptr,
          nullptr, get, nullptr,  help, KeySet().size() - 1};
}

Key add_value_names(Key key, std::span<const std::string_view> names) {
  key.category = KeyCategory::choice;
  key.lowest = 1;
  key.highest = 0;
  for (const std::string_view name : names) key.names.push_back({name, std::ssize(key.names)});
  return key;
}

}  // namespace

std::span<const Key> derived_keys() {
  static const std::array table = {
      make_derived_key("padA", get_padding<OperandRole::a>, "lda minus the stored row count of A"),
      make_derived_key("padB", get_padding<OperandRole::b>,
                       "ldb minus the stored row count of B; in GEMV, abs(incx) minus 1"),
      make_derived_key("padC", get_padding<OperandRole::c>,
                       "ldc minus the stored row count of C; in GEMV, abs(incy) minus 1"),
      make_derived_key("padD", get_padding<OperandRole::d>, "Padding of the result, defined like padC"),
      make_derived_key("ldBytesA", get_ld_bytes<OperandRole::a>, "lda in bytes"),
      make_derived_key("ldBytesB", get_ld_bytes<OperandRole::b>, "ldb in bytes; 0 in GEMV"),
      make_derived_key("ldBytesC", get_ld_bytes<OperandRole::c>, "ldc in bytes; 0 in GEMV"),
      make_derived_key("ldBytesD", get_ld_bytes<OperandRole::d>, "The result's leading dimension in bytes; 0 in GEMV"),
      make_derived_key("extentA", get_extent<OperandRole::a>, "Elements that A spans, over the whole batch"),
      make_derived_key("extentB", get_extent<OperandRole::b>, "Elements that B or x spans"),
      make_derived_key("extentC", get_extent<OperandRole::c>, "Elements that C or y spans"),
      make_derived_key("extentD", get_extent<OperandRole::d>, "Elements that the result spans"),
      make_derived_key("extentBias", get_extent<OperandRole::bias>, "Elements that the bias spans"),
      make_derived_key("extentAux", get_extent<OperandRole::aux>,
                       "Elements that the aux matrix spans; bytes for a ReLU mask"),
      make_derived_key("extent", get_max_extent, "The largest extent of A, B, C and D"),
      make_derived_key("bytes", largest_operand_bytes, "Bytes that the largest operand spans"),
      make_derived_key("columnAlignA", get_column_alignment<OperandRole::a>,
                       "Alignment in bytes, up to 256, of every column of A in the batch"),
      make_derived_key("columnAlignB", get_column_alignment<OperandRole::b>,
                       "Column alignment of B, defined like columnAlignA"),
      make_derived_key("columnAlignC", get_column_alignment<OperandRole::c>,
                       "Column alignment of C, defined like columnAlignA"),
      make_derived_key("columnAlignD", get_column_alignment<OperandRole::d>,
                       "Column alignment of the result, defined like columnAlignA"),
      make_derived_key("pointerAlign", get_min_pointer_alignment, "The least alignment of any pointer to A, B, C or D",
                       KeyCategory::alignment),
      make_derived_key(
          "biasAlign",
          [](const Call& call) {
            return has_bias(call.epilogue) ? pointer_alignment(call, OperandRole::bias) : kDefaultAlignment;
          },
          "The alignment of the pointer to the bias"),
      make_derived_key(
          "lddOverLdc", [](const Call& call) { return leading_dimension(call, OperandRole::d) - call.ldc; },
          "ldd minus ldc; 0 in place"),
      make_derived_key(
          "kPerSplit", [](const Call& call) { return call.k / std::max<Value>(call.splitk, 1); },
          "k over splitk, rounded down", KeyCategory::algorithm),
      make_derived_key(
          "workspacePerMember", [](const Call& call) { return workspace_bytes(call) / std::max<Value>(call.batch, 1); },
          "The workspace's bytes over batch, rounded down"),
      add_value_names(make_derived_key(
                          "breaks", [](const Call& call) { return static_cast<Value>(get_violated_rule(call)); },
                          "The rule that an invalid call breaks"),
                      kRuleNames),
      add_value_names(make_derived_key(
                          "empty", [](const Call& call) { return static_cast<Value>(is_empty(call)); },
                          "Whether a valid call has no result to write"),
                      std::array<std::string_view, 2>{"0", "1"}),
  };
  return table;
}

const Key& any_key(std::string_view name) {
  if (const Key* key = find_key(name)) return *key;
  std::vector<std::string_view> names;
  for (const auto table : {keys(), derived_keys()}) {
    for (const Key& key : table) {
      if (equals_normalized(key.name, name)) return key;
      names.push_back(key.name);
    }
  }
  throw InputError(fmt::format("unknown key {} in the filter: {}", quote_text(name), suggest_key(name, names)));
}

const Key* padding_key(const Key& stride) {
  return stride.name.size() == 3 ? &any_key(std::string("pad") + stride.name.back()) : nullptr;
}

}  // namespace gemmfuzz
