#include "oracle/reduced_problem.h"

#include <algorithm>
#include <optional>

#include "oracle/data_range.h"
#include "oracle/input_data.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr int kScaleBlockShift = std::countr_zero(static_cast<std::uint64_t>(kScaleBlock));

std::int32_t find_next_odd_prime(std::int64_t lowest) {
  for (std::int64_t candidate = std::min(lowest, kGiB) | 1;; candidate += 2) {
    std::int64_t divisor = 3;
    while (divisor * divisor <= candidate && candidate % divisor != 0) divisor += 2;
    if (divisor * divisor > candidate) return static_cast<std::int32_t>(candidate);
  }
}

ClassMap sample_class_map(std::int64_t size, std::int32_t nonzero_class_count, std::int64_t terms,
                          DeterministicRng& rng) {
  // These are sampled first, so that every dimension consumes the same number of random values.
  const std::int64_t chosen = 1 + rng.uniform_below(std::max<std::int64_t>(size - 2, 1));
  const std::uint64_t shift = rng.bits();
  if (size <= nonzero_class_count + ClassMap::kMostSingles) return make_identity_map(size);
  if (terms >= size) return periodic_map(size, nonzero_class_count, nonzero_class_count, 0, chosen);
  if (terms == 0) return periodic_map(size, 0, 1, 0, chosen);
  const std::int64_t windows = std::max<std::int64_t>((terms - ClassMap::kMostSingles) / nonzero_class_count, 1);
  const std::int32_t period =
      find_next_odd_prime(std::max<std::int64_t>(ceil_div(size, windows), nonzero_class_count + 1));
  return periodic_map(size, nonzero_class_count, period,
                      static_cast<std::int32_t>(shift % static_cast<std::uint64_t>(period)), chosen);
}

void choose_classes(ReducedProblem& reduced, const Call& call, const DataParameters& parameters) {
  DeterministicRng rng(call.seed, DeterministicRng::Purpose::classes);
  const ProblemSize size = get_problem_size(call);
  const auto sample_period = [&](std::array<std::int32_t, 3> periods) {
    return periods[rng.uniform_below(periods.size())];
  };
  const auto full_map = [&](std::int64_t length, std::int32_t nonzero_class_count) {
    return sample_class_map(length, nonzero_class_count, length, rng);
  };
  reduced.rows = full_map(size.rows, sample_period({5, 7, 11}));
  reduced.columns = full_map(size.columns, sample_period({5, 7, 11}));
  reduced.batch = full_map(size.batch, 3);
  reduced.depth = sample_class_map(size.depth, sample_period({7, 11, 13}), parameters.terms, rng);
  if (is_gram_product(call)) reduced.columns = reduced.rows;
  const auto split_by_block = [](ClassMap& map) { map.block_shift = map.size > kScaleBlock ? kScaleBlockShift : 0; };
  if (has_block_scales(call.scaling)) split_by_block(reduced.depth);
  if (call.scaling == ScaleMode::block_a) split_by_block(reduced.rows);
  if (call.scaling == ScaleMode::block_b) split_by_block(reduced.columns);
}

Tensor3<ComplexDouble> make_class_tensor(const ReducedProblem& reduced, const Call& call, OperandRole role) {
  const std::array maps = get_class_maps(reduced, call, role);
  return {maps[0].class_count(), maps[1].class_count(), maps[2].class_count()};
}

/// Zeroes values of A to meet `parameters.terms`. Identity maps have no zero class that would do so.
void sparsify_values(ReducedProblem& reduced, const DataParameters& parameters) {
  if (parameters.terms == 0 || parameters.terms >= reduced.depth.size) return;
  const std::int64_t step = ceil_div(reduced.depth.size, parameters.terms - 1);
  reduced.a.for_each([&](int row, int k, int batch_index) {
    if (k % step != 0 && k != reduced.depth.size - 1) reduced.a(row, k, batch_index) = 0;
  });
}

/// Makes classes that share an address share a value.
void unify_overlap(Tensor3<ComplexDouble>& grid, const OperandLayout& layout) {
  if (!layout.overlaps_itself()) return;
  std::vector<ComplexDouble> memory(static_cast<std::size_t>(layout.extent));
  const auto cell = [&](int row, int column, int batch_index) -> ComplexDouble& {
    return memory[static_cast<std::size_t>(layout.get_offset(row, column, batch_index))];
  };
  grid.for_each(
      [&](int row, int column, int batch_index) { cell(row, column, batch_index) = grid(row, column, batch_index); });
  grid.for_each(
      [&](int row, int column, int batch_index) { grid(row, column, batch_index) = cell(row, column, batch_index); });
}

/// Converts between a value of op(X) and the stored element of X.
ComplexDouble conjugate_if(Transpose operation, ComplexDouble value) {
  return operation == Transpose::c ? std::conj(value) : value;
}

void copy_gram_factor(ReducedProblem& reduced, const Call& call) {
  reduced.b.for_each([&](int k, int column, int batch_index) {
    reduced.b(k, column, batch_index) =
        conjugate_if(call.transb, conjugate_if(call.transa, reduced.a(column, k, batch_index)));
  });
}

/// Gives each element of B that shares an address with an element of A the stored value of that element.
void unify_aliased_inputs(ReducedProblem& reduced, const Call& call) {
  const OperandLayout a = get_layout(call, OperandRole::a);
  const OperandLayout b = get_layout(call, OperandRole::b);
  if (a.is_empty() || b.is_empty()) return;
  std::vector<std::optional<ComplexDouble>> memory(static_cast<std::size_t>(a.extent));
  reduced.a.for_each([&](int row, int k, int batch_index) {
    memory[static_cast<std::size_t>(a.get_offset(row, k, batch_index))] =
        conjugate_if(call.transa, reduced.a(row, k, batch_index));
  });
  reduced.b.for_each([&](int k, int column, int batch_index) {
    const std::optional<ComplexDouble>& stored =
        memory[static_cast<std::size_t>(call.offset_b + b.get_offset(k, column, batch_index))];
    if (stored) reduced.b(k, column, batch_index) = conjugate_if(call.transb, *stored);
  });
}

void fill_auxiliary_operands(ReducedProblem& reduced, const Call& call, const DataParameters& parameters) {
  DeterministicRng rng(call.seed, DeterministicRng::Purpose::sides);
  const auto make_filled_tensor = [&](OperandRole role, auto sample) {
    Tensor3<ComplexDouble> grid = make_class_tensor(reduced, call, role);
    const DataType type = get_layout(call, role).type;
    for (ComplexDouble& number : grid.cells()) number = stored_as(type, sample());
    return grid;
  };
  const auto addend = [&] {
    const auto component = [&] {
      return call.data == DataPattern::random && !is_integer(call.type)
                 ? sample_real(rng)
                 : rng.sample_nonzero_integer(parameters.first_amplitude);
    };
    const double real = component();
    return ComplexDouble(real, is_complex(call.type) ? component() : 0);
  };
  const auto make_multiple_sampler = [&](ComplexDouble base, bool varies) {
    return [&rng, base, varies] { return varies ? base * rng.sample_nonzero_integer(2) : base; };
  };
  const auto make_scale_sampler = [&](double base) {
    return [&rng, &call, base] { return call.scaling == ScaleMode::tensor ? base : base * (1 + rng.uniform_below(2)); };
  };
  if (reads_c(call)) reduced.c = make_filled_tensor(OperandRole::c, addend);
  if (adds_bias(call.epilogue)) reduced.bias = make_filled_tensor(OperandRole::bias, addend);
  if (applies_dgelu(call.epilogue))
    reduced.aux = make_filled_tensor(OperandRole::aux, [&] { return rng.sample_nonzero_integer(8) / 4; });
  if (applies_drelu(call.epilogue)) {
    reduced.aux = make_class_tensor(reduced, call, OperandRole::aux);
    for (ComplexDouble& bit : reduced.aux.cells()) bit = rng.uniform_below(4) == 0 ? 0 : 1;
  }
  reduced.alpha = make_filled_tensor(
      OperandRole::alpha, make_multiple_sampler({call.alpha, call.alpha_im}, has_alpha_vector(call.scalars)));
  reduced.beta = make_filled_tensor(
      OperandRole::beta, make_multiple_sampler({call.beta, call.beta_im}, call.scalars == PointerMode::vectors));
  reduced.scale_a = make_filled_tensor(OperandRole::scale_a, make_scale_sampler(call.scale_a));
  reduced.scale_b = make_filled_tensor(OperandRole::scale_b, make_scale_sampler(call.scale_b));
}

}  // namespace

ComplexDouble stored_as(DataType type, ComplexDouble number) {
  const NumberFormat format = get_format(type);
  return {round_to(format, number.real()), is_complex(type) ? round_to(format, number.imag()) : 0};
}

bool is_sparsified(const Call& call) { return choose_data_parameters(call).terms < get_problem_size(call).depth; }

std::array<ClassMap, 3> get_class_maps(const ReducedProblem& reduced, const Call& call, OperandRole role) {
  const OperandLayout layout = get_layout(call, role);
  const ClassMap one = make_identity_map(1);
  const auto scale_maps = [&](const ClassMap& lines, ScaleMode by_square_block) -> std::array<ClassMap, 3> {
    return {call.scaling == by_square_block ? make_block_map(layout.sizes[0]) : lines, make_block_map(layout.sizes[1]),
            one};
  };
  std::array maps = {reduced.rows, reduced.columns, reduced.batch};
  if (role == OperandRole::a) maps[1] = reduced.depth;
  if (role == OperandRole::b) maps[0] = reduced.depth;
  if (role == OperandRole::bias && call.epilogue == Epilogue::bgradb) maps[0] = reduced.columns;
  if (role == OperandRole::scale_a) maps = scale_maps(reduced.rows, ScaleMode::block_a);
  if (role == OperandRole::scale_b) maps = scale_maps(reduced.columns, ScaleMode::block_b);
  for (std::size_t axis = 0; axis < maps.size(); ++axis) {
    const bool has_bit_rows = axis == 0 && layout.type == DataType::mask;
    if (!has_bit_rows && (layout.sizes[axis] <= 1 || layout.strides[axis] == 0)) maps[axis] = one;
  }
  return maps;
}

ReducedProblem make_reduced_problem(const Call& call, bool one_class_per_index) {
  const DataParameters parameters = choose_data_parameters(call);
  const ProblemSize size = get_problem_size(call);
  ReducedProblem reduced;
  if (one_class_per_index) {
    reduced.rows = make_identity_map(size.rows);
    reduced.columns = make_identity_map(size.columns);
    reduced.depth = make_identity_map(size.depth);
    reduced.batch = make_identity_map(size.batch);
  } else {
    choose_classes(reduced, call, parameters);
  }
  reduced.a = make_class_tensor(reduced, call, OperandRole::a);
  reduced.b = make_class_tensor(reduced, call, OperandRole::b);
  fill_input_matrices(reduced, call, parameters);
  fill_auxiliary_operands(reduced, call, parameters);
  if (one_class_per_index) sparsify_values(reduced, parameters);
  apply_data_range(reduced, call);
  if (call.data == DataPattern::special) insert_special_values(reduced, call);
  if (one_class_per_index) {
    unify_overlap(reduced.a, get_layout(call, OperandRole::a));
    unify_overlap(reduced.b, get_layout(call, OperandRole::b));
    if (reads_c(call)) unify_overlap(reduced.c, get_layout(call, OperandRole::c));
  }
  if (has_aliased_inputs(call))
    one_class_per_index ? unify_aliased_inputs(reduced, call) : copy_gram_factor(reduced, call);
  return reduced;
}

}  // namespace gemmfuzz
