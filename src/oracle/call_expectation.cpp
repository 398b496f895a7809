#include "oracle/call_expectation.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "model/contract.h"
#include "oracle/buffer_region.h"
#include "oracle/reference_result.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

template <typename Cell>
OperandSpec make_empty_operand(const ReducedProblem& reduced, const Call& call, OperandRole role,
                               const Tensor3<Cell>& grid) {
  return {role, 0, get_layout(call, role), get_class_maps(reduced, call, role), grid.strides(), {}, {}};
}

[[gnu::flatten]] std::vector<std::uint64_t> encode_values(const std::vector<ComplexDouble>& numbers, DataType type,
                                                          bool conjugates = false) {
  const NumberFormat format = get_format(type);
  const auto components = static_cast<std::size_t>(info(type).components);
  std::vector<std::uint64_t> bits(numbers.size() * components);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const ComplexDouble& number = numbers[index];
    bits[index * components] = encode(format, number.real());
    if (components == 2) bits[2 * index + 1] = encode(format, conjugates ? -number.imag() : number.imag());
  }
  return bits;
}

OperandLayout flatten_layout(const OperandLayout& layout) {
  return {layout.type, {layout.extent, 1, 1}, {1, 0, 0}, false, layout.extent, layout.align};
}

/// Copies the bits of `source`, whose values are `grid`, into `memory`, starting at element `offset`.
void scatter_elements(std::vector<std::uint64_t>& memory, const OperandSpec& source, const Tensor3<ComplexDouble>& grid,
                      std::int64_t offset) {
  if (source.layout.is_empty()) return;
  const auto components = static_cast<std::size_t>(info(source.layout.type).components);
  auto next = source.initial.begin();
  grid.for_each([&](int row, int column, int batch_index) {
    const auto start =
        static_cast<std::size_t>(offset + source.layout.get_offset(row, column, batch_index)) * components;
    for (std::size_t component = 0; component < components; ++component) memory[start + component] = *next++;
  });
}

/// Elements that overlap cannot be filled one by one, so the operand becomes one vector over all its addresses.
void flatten(OperandSpec& operand, const Tensor3<ComplexDouble>& grid) {
  const OperandLayout layout = operand.layout;
  std::vector<std::uint64_t> memory(static_cast<std::size_t>(layout.extent * info(layout.type).components),
                                    poison_bits(get_format(layout.type)));
  scatter_elements(memory, operand, grid, 0);
  operand.layout = flatten_layout(layout);
  operand.maps = {make_identity_map(layout.extent), make_identity_map(1), make_identity_map(1)};
  operand.table_strides = {1, 0, 0};
  operand.initial = std::move(memory);
}

OperandSpec make_input_operand(const ReducedProblem& reduced, const Call& call, OperandRole role,
                               const Tensor3<ComplexDouble>& grid, bool conjugates = false) {
  OperandSpec operand = make_empty_operand(reduced, call, role, grid);
  operand.initial = encode_values(grid.cells(), operand.layout.type, conjugates);
  if (operand.layout.overlaps_itself()) flatten(operand, grid);
  return operand;
}

/// Returns A's buffer with B's elements in it too.
OperandSpec make_aliased_inputs(const ReducedProblem& reduced, const Call& call) {
  OperandSpec a = make_empty_operand(reduced, call, OperandRole::a, reduced.a);
  OperandSpec b = make_empty_operand(reduced, call, OperandRole::b, reduced.b);
  a.initial = encode_values(reduced.a.cells(), call.type, call.transa == Transpose::c);
  b.initial = encode_values(reduced.b.cells(), call.type, call.transb == Transpose::c);
  flatten(a, reduced.a);
  scatter_elements(a.initial, b, reduced.b, call.offset_b);
  return a;
}

OperandSpec make_unread_c_operand(const ReducedProblem& reduced, const Call& call) {
  OperandSpec operand = make_empty_operand(reduced, call, OperandRole::c, reduced.c);
  const OperandLayout layout = operand.layout;
  if (layout.overlaps_itself()) operand.layout = flatten_layout(layout);
  return operand;
}

OperandSpec make_output_operand(const ReducedProblem& reduced, const Call& call, OperandRole role,
                                const Tensor3<BoundedValue>& grid) {
  OperandSpec operand = make_empty_operand(reduced, call, role, grid);
  const TypeInfo& type = info(operand.layout.type);
  operand.allowed.resize(grid.cells().size() * static_cast<std::size_t>(type.components));
  auto next = operand.allowed.begin();
  for (const BoundedValue& estimate : grid.cells()) {
    for (int component = 0; component < type.components; ++component)
      *next++ = compute_expected_interval(estimate, component, type.format);
  }
  return operand;
}

OperandSpec make_result_operand(const ReducedProblem& reduced, const Call& call, const ReferenceResult& reference) {
  OperandSpec operand = make_output_operand(reduced, call, OperandRole::d, reference.result);
  if (call.in_place && reads_c(call) && !operand.layout.is_empty())
    operand.initial = encode_values(reduced.c.cells(), call.out);
  // Netlib returns early here, and the cuBLAS documentation does not specify the result.
  operand.may_be_unchanged = is_gemv(call.op) && reduced.depth.size == 0;
  return operand;
}

/// Packs eight rows into each byte. `pack(byte, bit, cell of rows)` adds one row.
template <typename Byte, typename Cell, typename Pack>
std::pair<OperandSpec, Tensor3<Byte>> pack_mask(const ReducedProblem& reduced, const Call& call,
                                                const Tensor3<Cell>& rows, Pack pack) {
  const ClassMap bytes = make_byte_map(reduced.rows);
  const std::vector<ClassPopulation> populations = count_class_populations(bytes);
  Tensor3<Byte> packed(bytes.class_count(), rows.sizes()[1], rows.sizes()[2]);
  packed.for_each([&](int byte, int column, int batch_index) {
    const std::int64_t first = 8 * populations[static_cast<std::size_t>(byte)].example;
    for (std::int64_t row = first; first >= 0 && row < std::min(first + 8, call.m); ++row) {
      pack(packed(byte, column, batch_index), 1 << (row - first),
           rows(reduced.rows.class_of(row), column, batch_index));
    }
  });
  OperandSpec operand = make_empty_operand(reduced, call, OperandRole::aux, packed);
  operand.maps[0] = bytes;
  return {std::move(operand), std::move(packed)};
}

OperandSpec make_aux_operand(const ReducedProblem& reduced, const Call& call, const ReferenceResult& reference) {
  if (!aux_is_mask(call.epilogue)) {
    return reads_aux(call.epilogue) ? make_input_operand(reduced, call, OperandRole::aux, reduced.aux)
                                    : make_output_operand(reduced, call, OperandRole::aux, reference.aux);
  }
  if (reads_aux(call.epilogue)) {
    auto [operand, bytes] =
        pack_mask<std::uint64_t>(reduced, call, reduced.aux, [](std::uint64_t& byte, int bit, ComplexDouble is_set) {
          if (is_set != 0.0) byte |= static_cast<std::uint64_t>(bit);
        });
    operand.initial = std::move(bytes.cells());
    return std::move(operand);
  }
  auto [operand, bytes] =
      pack_mask<Interval>(reduced, call, reference.aux, [&](Interval& byte, int bit, const BoundedValue& before) {
        const Interval values = compute_expected_interval(before, 0, get_format(call.type_c));
        if (values.allows_nan) return;
        if (values.low > 0) byte.low += bit;
        if (values.high < 0) byte.high += bit;
      });
  operand.allowed = std::move(bytes.cells());
  // The leading dimension comes in words of 128 bits so that kernels can write whole words.
  operand.writable_padding = round_up(call.m, 128) / 8 - operand.layout.sizes[0];
  return std::move(operand);
}

OperandSpec make_operand(const ReducedProblem& reduced, const Call& call, const ReferenceResult& reference,
                         OperandRole role) {
  const auto scalar = [&](double value) {
    return make_input_operand(reduced, call, role, Tensor3<ComplexDouble>(1, 1, 1, value));
  };
  switch (role) {
    case OperandRole::a:
      if (has_aliased_inputs(call) && needs_dense_oracle(call)) return make_aliased_inputs(reduced, call);
      return make_input_operand(reduced, call, role, reduced.a, call.transa == Transpose::c);
    case OperandRole::b: return make_input_operand(reduced, call, role, reduced.b, call.transb == Transpose::c);
    case OperandRole::c:
      return reads_c(call) ? make_input_operand(reduced, call, role, reduced.c) : make_unread_c_operand(reduced, call);
    case OperandRole::d: return make_result_operand(reduced, call, reference);
    case OperandRole::bias:
      return adds_bias(call.epilogue) ? make_input_operand(reduced, call, role, reduced.bias)
                                      : make_output_operand(reduced, call, role, reference.bias_gradient);
    case OperandRole::aux: return make_aux_operand(reduced, call, reference);
    case OperandRole::alpha: return make_input_operand(reduced, call, role, reduced.alpha);
    case OperandRole::beta: return make_input_operand(reduced, call, role, reduced.beta);
    case OperandRole::scale_a: return make_input_operand(reduced, call, role, reduced.scale_a);
    case OperandRole::scale_b: return make_input_operand(reduced, call, role, reduced.scale_b);
    case OperandRole::scale_c: return scalar(call.scale_c);
    case OperandRole::scale_d: return scalar(call.scale_d);
    case OperandRole::scale_aux: return scalar(call.scale_aux);
    default:
      return make_output_operand(
          reduced, call, role,
          Tensor3<BoundedValue>(1, 1, 1, role == OperandRole::amax ? reference.amax : reference.amax_aux));
  }
}

std::uint64_t hash_operand(const OperandSpec& operand, std::uint64_t hash) {
  for (const ClassMap& map : operand.maps) {
    const std::array<std::int64_t, 6> fields = {map.size, map.singles[2], map.period,
                                                map.live, map.offset,     map.block_shift};
    hash = XXH3_64bits_withSeed(fields.data(), sizeof fields, hash);
  }
  return XXH3_64bits_withSeed(operand.initial.data(), operand.initial.size() * sizeof(std::uint64_t), hash);
}

}  // namespace

CallExpectation make_call_expectation(const Call& call, const TargetInfo& target_info, OracleOptions options) {
  CallExpectation expectation;
  for (std::int64_t group = 0; group < call.groups; ++group) {
    const Call group_call = get_group(call, group);
    const ReducedProblem reduced = make_reduced_problem(group_call, options.is_dense || needs_dense_oracle(group_call));
    Call provable = group_call;
    provable.data = DataPattern::exact;
    const bool assumes_exact_sums = group_call.data == DataPattern::dense && !has_aliased_inputs(group_call) &&
                                    !options.requires_proven_bounds && !reduced.depth.is_identity() &&
                                    is_sparsified(provable);
    const ReferenceResult reference = compute_reference(reduced, group_call, target_info, assumes_exact_sums);
    expectation.is_vacuous &= reference.is_vacuous || !get_problem_size(group_call).has_output();
    expectation.assumes_exact_partial_sums |= assumes_exact_sums;
    for (std::size_t index = 0; index < static_cast<std::size_t>(OperandRole::array_a); ++index) {
      const auto role = static_cast<OperandRole>(index);
      if (!has_operand(group_call, role) || (role == OperandRole::b && has_aliased_inputs(group_call))) continue;
      expectation.operands.emplace_back(make_operand(reduced, group_call, reference, role)).group = group;
    }
  }
  for (const OperandRole role :
       {OperandRole::array_a, OperandRole::array_b, OperandRole::array_c, OperandRole::array_d}) {
    if (!has_operand(call, role)) continue;
    const OperandLayout layout = get_layout(call, role);
    expectation.operands.push_back({role,
                                    0,
                                    layout,
                                    {make_identity_map(layout.extent), make_identity_map(1), make_identity_map(1)},
                                    {1, 0, 0},
                                    {},
                                    {}});
  }
  return expectation;
}

std::uint64_t compute_input_data_hash(const TestCase& calls) {
  std::uint64_t hash = 0;
  for (const Call& call : calls) {
    const Call valid = get_valid_call(call, evaluate_contract(call, {}));
    if (!find_exceeded_limit(valid, {}).empty()) continue;
    std::uint64_t call_hash = 0;
    for (const OperandSpec& operand : make_call_expectation(valid, {}).operands) {
      if (operand.role < OperandRole::array_a) call_hash = hash_operand(operand, call_hash);
    }
    hash = scrambled(hash) ^ call_hash;
  }
  return hash;
}

std::string find_exceeded_limit(const Call& call, OracleOptions options) {
  constexpr std::int64_t kMaxTableElements = 1 << 22;
  constexpr double kMaxMultiplyAdds = 0x1p32;
  if (uses_pointer_arrays(call) && get_layout(call, OperandRole::array_a).extent > 4 * kMaxTableElements) {
    return "a pointer array may have at most 2^24 members";
  }
  if (!options.is_dense && !needs_dense_oracle(call)) return {};
  bool fits = count_multiply_adds(call) <= kMaxMultiplyAdds;
  for (std::int64_t group = 0; group < std::min<std::int64_t>(call.groups, 2); ++group) {
    const Call group_call = get_group(call, group);
    const ProblemSize size = get_problem_size(group_call);
    const auto cells = [&](std::int64_t rows, std::int64_t columns) {
      const auto at_least_one = [](std::int64_t count) { return std::max<std::int64_t>(count, 1); };
      return saturating_multiply(saturating_multiply(at_least_one(rows), at_least_one(columns)),
                                 at_least_one(size.batch));
    };
    fits &= std::max({cells(size.rows, size.depth), cells(size.depth, size.columns), cells(size.rows, size.columns)}) <=
            kMaxTableElements;
    for (const OperandRole role : {OperandRole::a, OperandRole::b, OperandRole::c}) {
      const bool is_flattened =
          get_layout(group_call, role).overlaps_itself() || (role == OperandRole::a && has_aliased_inputs(group_call));
      fits &= !is_flattened || get_layout(group_call, role).extent <= kMaxTableElements;
    }
  }
  return fits ? ""
              : "the dense oracle, which overlapping inputs need too, takes at most 2^22 elements an operand and 2^32 "
                "multiply-adds";
}

}  // namespace gemmfuzz
