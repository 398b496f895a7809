#include "bench/regimes.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/case_line.h"
#include "model/contract.h"
#include "model/edit.h"
#include "model/filter.h"
#include "model/rules.h"
#include "support/integer_math.h"
#include "support/strings.h"
#include "support/toml_reader.h"

namespace gemmfuzz {
namespace {

/// Returns nullopt if `op` does not take these keys. If `mode` and `shape` set the same key, `mode` takes precedence.
std::optional<Call> combine_call(const std::string& op, const std::string& mode, const std::string& shape) {
  const bool is_vector_shape = !shape.contains("k=");
  std::string line = op + " " + mode;
  for (const std::string& assignment : assignments(shape)) {
    if (!mode.contains(" " + assignment.substr(0, assignment.find('=') + 1))) line += " " + assignment;
  }
  try {
    Call call = parse_case(line).front();
    if (!is_vector_shape || is_gemv(call.op)) return call;
    // A GEMV shape becomes a GEMM with one column.
    const bool is_transposed = call.transa != Transpose::n;
    return edited(call, std::array{KeyAssignment{&get_key<&Call::m>(), is_transposed ? call.n : call.m},
                                   KeyAssignment{&get_key<&Call::n>(), 1},
                                   KeyAssignment{&get_key<&Call::k>(), is_transposed ? call.m : call.n}});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool should_time(const Call& call, const std::string& target) {
  const ContractResult expectation = evaluate_contract(call, {});
  if (expectation.expected_outcome >= ExpectedOutcome::must_refuse || expectation.misses_requirement) return false;
  // The batched GEMV is timed only for the types that the non-batched one lacks.
  if (call.op == Op::gemv_strided && call.batch == 1 && is_documented(Op::gemv, get_type_combination(call)))
    return false;
  return target != "cblas" || find_cblas_incompatibility(call).empty();
}

}  // namespace

std::vector<ShapeRegime> read_regimes(const fs::path& path, const std::string& target) {
  const TomlTable top = TomlTable::parse(read_text_file(path, kMiB), path);
  top.require_format(1);
  top.reject_unknown_fields({"format", "calls", "modes", "regime"});
  const auto validate_keys = [](const std::string& text) { return (void)parse_filter(text), text; };
  constexpr std::size_t kMaxCombinationCount = 100'000;
  std::size_t combination_count = 0;
  std::vector<ShapeRegime> regimes;
  for (const TomlTable& table : top.tables("regime")) {
    table.reject_unknown_fields({"name", "about", "calls", "modes", "shapes", "cpu_shapes"});
    ShapeRegime regime{table.read_one("name", [](const std::string& name) { return name; }), table.text("about"), {}};
    const auto ops = (table.has("calls") ? table : top).read_each("calls", [](const std::string& op) {
      return (void)get_key<&Call::op>().parse(op), op;
    });
    const auto modes = (table.has("modes") ? table : top).read_each("modes", validate_keys);
    const char* const shapes_field = target != "cublas" && table.has("cpu_shapes") ? "cpu_shapes" : "shapes";
    const auto shapes = table.read_each(shapes_field, validate_keys);
    combination_count += ops.size() * modes.size() * shapes.size();
    if (combination_count > kMaxCombinationCount)
      table.refuse(shapes_field, fmt::format("the file crosses calls, modes and shapes into more than {} cases",
                                             kMaxCombinationCount));
    for (const std::string& shape : shapes) {
      for (std::size_t index = 0; index < modes.size() * ops.size(); ++index) {
        const std::optional<Call> call = combine_call(ops[index % ops.size()], modes[index / ops.size()], shape);
        if (call && should_time(*call, target)) regime.cases.push_back({regime.name, {*call}});
      }
    }
    regimes.push_back(std::move(regime));
  }
  return regimes;
}

}  // namespace gemmfuzz
