#include "model/keys.h"

#include <climits>
#include <cstdlib>

#include "model/layout.h"
#include "model/type_combinations.h"
#include "support/integer_math.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

constexpr Value kMaxSize = 1LL << 40;

template <auto member>
void set_member(Call& call, Value value) {
  using Member = std::remove_reference_t<decltype(call.*member)>;
  if constexpr (std::is_same_v<Member, double>) {
    call.*member = std::bit_cast<double>(value);
  } else {
    call.*member = static_cast<Member>(value);
  }
}

template <auto member>
Value get_initial_value(const Call& /*call*/) {
  return get_member<member>(Call{});
}

/// Builds one row of the key table through chained setters.
struct KeyBuilder : Key {
  KeyBuilder& when(bool (*condition)(const Call&)) { return applies = condition, *this; }
  KeyBuilder& by_default(Value (*value)(const Call&)) { return get_default = value, *this; }
  KeyBuilder& in_gemv(std::string_view other) { return gemv_name = other, *this; }
  KeyBuilder& range(Value from, Value to) { return lowest = from, highest = to, *this; }
  KeyBuilder& named(std::vector<NamedValue> values) { return names = std::move(values), *this; }
  KeyBuilder& enumerate_names(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) names.push_back({text, std::ssize(names)});
    return *this;
  }
  KeyBuilder& any_int() { return range(INT_MIN, INT_MAX); }
  KeyBuilder& flag() { return enumerate_names({"0", "1"}); }
  KeyBuilder& transpose() { return enumerate_names({"N", "T", "C"}).any_int(); }
  KeyBuilder& order() { return enumerate_names({"col", "row"}); }
  KeyBuilder& alignment() { return named({{"flush", kAlignToGuardPage}}).range(1, kDefaultAlignment); }
  KeyBuilder& exponent() {
    constexpr Value kMaxExponent = 2100;  // The exponent range of f64, including subnormals.
    return range(-kMaxExponent, kMaxExponent).when([](const Call& c) { return !is_integer(c.type); });
  }
  KeyBuilder& operation() {
    for (const OpInfo& op : kOps) enumerate_names({op.name});
    return *this;
  }
  KeyBuilder& data_type() {
    for (const TypeInfo& type : std::span(kTypes).first(kNumberTypeCount)) enumerate_names({type.name});
    return *this;
  }
};

template <auto member>
KeyBuilder row(std::string_view name, KeyCategory category, std::string_view help) {
  KeyBuilder builder{{name,
                      {},
                      category,
                      {},
                      1,
                      0,
                      [](const Call&) { return true; },
                      get_initial_value<member>,
                      get_member<member>,
                      set_member<member>,
                      help}};
  if (category == KeyCategory::size || category == KeyCategory::number) builder.range(-kMaxSize, kMaxSize);
  if (category == KeyCategory::stride) builder.range(-kSaturationLimit, kSaturationLimit);
  if (category == KeyCategory::algorithm)
    builder.range(0, INT_MAX).when([](const Call& c) { return c.algo_id != kNoAlgoId; });
  return builder;
}

bool is_lt_call(const Call& c) { return c.op == Op::lt; }
bool is_not_lt(const Call& c) { return c.op != Op::lt; }
bool is_gemv_call(const Call& c) { return is_gemv(c.op); }
bool is_gemm_call(const Call& c) { return !is_gemv(c.op); }
bool is_batched(const Call& c) { return takes_batch(c.op); }
bool has_second_group(const Call& c) { return c.groups > 1; }
bool has_separate_d(const Call& c) { return !c.in_place; }
bool has_complex_type(const Call& c) { return is_complex(c.type); }
bool is_fp8_call(const Call& c) { return is_lt_call(c) && is_fp8(c.type); }
bool uses_aux(const Call& c) { return has_aux(c.epilogue); }
bool uses_bias(const Call& c) { return has_bias(c.epilogue); }
bool writes_fp8_aux(const Call& c) { return writes_aux(c.epilogue) && !aux_is_mask(c.epilogue) && is_fp8(c.type_aux); }

bool uses_heuristic(const Call& c) { return is_lt_call(c) && c.algo_id == kNoAlgoId; }

template <typename Enum>
Value value(Enum choice) {
  return static_cast<Value>(choice);
}

template <OperandRole role>
Value get_packed_ld(const Call& c) {
  const Value length = std::max<Value>(stored_shape(c, role).length, 1);
  const bool input = role == OperandRole::a || role == OperandRole::b;
  if (is_fp8_call(c))
    return round_up(length, 16 / get_size(input ? c.type : role == OperandRole::c ? c.type_c : c.out));
  return input && c.type == DataType::i8 && c.out != DataType::f32 ? round_up(length, 4) : length;
}

template <OperandRole role>
Value get_packed_stride(const Call& c) {
  Call single = c;
  single.batch = 1;
  single.offset_b = kSeparateB;
  const Value extent = std::max<Value>(get_layout(single, role).extent, 1);
  if (role == OperandRole::aux && aux_is_mask(c.epilogue)) return saturating_multiply(extent, 8);
  // The batch elements of a pointer array are aligned like separate allocations.
  return uses_pointer_arrays(c) ? round_up(extent, 16) : extent;
}

Value get_gemm_layout(const Call& c) { return value(is_gemm_call(c) ? c.layout : MemoryOrder::column); }

Value get_required_index_bits(const Call& c) {
  const Value largest = std::max({c.m, c.n, c.k, c.batch, c.m2, c.n2, c.k2, c.batch2, c.lda, std::abs(c.incx),
                                  std::abs(c.incy), is_gemm_call(c) ? std::max(c.ldb, c.ldc) : 0});
  return is_not_lt(c) && largest > INT_MAX ? 64 : 32;
}

// clang-format off
std::vector<Key> make_problem_keys() {
  using enum KeyCategory;
  return {
    row<&Call::op>("op", kind, "The operation; a case line starts with it").operation(),
    row<&Call::type>("type", kind, "Type of A").data_type(),
    row<&Call::type_b>("type_b", kind, "Type of B").data_type().when(is_gemm_call)
        .by_default([](const Call& c) { return value(c.type == DataType::e5m2 ? DataType::e4m3 : c.type); }),
    row<&Call::out>("out", kind, "Type of the result").data_type()
        .by_default([](const Call& c) { return value(get_default_output_type(c.type)); }),
    row<&Call::type_c>("type_c", kind, "Type of C beside an FP8 result").data_type()
        .when([](const Call& c) { return is_lt_call(c) && is_fp8(c.out); })
        .by_default([](const Call& c) { return value(is_fp8(c.out) ? DataType::bf16 : c.out); }),
    row<&Call::compute>("compute", kind, "Compute type").when(is_gemm_call)
        .named({{"f32", 68}, {"f64", 70}, {"i32", 72}, {"f16", 64}, {"f32_pedantic", 69}, {"f64_pedantic", 71},
                {"i32_pedantic", 73}, {"f16_pedantic", 65}, {"fast_tf32", 77}, {"fast_f16", 74}, {"fast_bf16", 75},
                {"bf16x9", 78}, {"fixed_point", 79}})
        .by_default([](const Call& c) { return value(get_default_compute_type(c.type, c.out)); }),
    row<&Call::api>("api", choice, "Entry point, like cublasSgemm, cublasGemmEx, cublasSgemmEx or cublasCgemm3m")
        .enumerate_names({"typed", "ex", "typed_ex", "3m"}).when([](const Call& c) { return is_classic_gemm(c.op); })
        .by_default([](const Call& c) {
          return value(!is_classic_gemm(c.op) || has_routine(c, EntryPoint::typed) ? EntryPoint::typed : EntryPoint::ex);
        }),
    row<&Call::transa>("transa", choice, "Operation on A").transpose().in_gemv("trans"),
    row<&Call::transb>("transb", choice, "Operation on B").transpose().when(is_gemm_call),
    row<&Call::m>("m", size, "Rows of the result; in GEMV, of A"),
    row<&Call::n>("n", size, "Columns of the result; in GEMV, of A"),
    row<&Call::k>("k", size, "Reduction dimension").when(is_gemm_call),
    row<&Call::batch>("batch", size, "Batch count; in a grouped call, of each even group").when(is_batched),

    row<&Call::groups>("groups", size, "Groups; the odd ones take the keys that end in 2").range(1, 64)
        .when([](const Call& c) { return is_grouped(c.op); }),
    row<&Call::transa2>("transa2", choice, "transa of odd groups").transpose().when(has_second_group),
    row<&Call::transb2>("transb2", choice, "transb of odd groups").transpose().when(has_second_group),
    row<&Call::m2>("m2", size, "m of odd groups").when(has_second_group),
    row<&Call::n2>("n2", size, "n of odd groups").when(has_second_group),
    row<&Call::k2>("k2", size, "k of odd groups").when(has_second_group),
    row<&Call::batch2>("batch2", size, "Batch count of each odd group").when(has_second_group),
    row<&Call::alpha2>("alpha2", scalar, "alpha of odd groups").when(has_second_group),
    row<&Call::beta2>("beta2", scalar, "beta of odd groups").when(has_second_group),

    row<&Call::in_place>("inplace", choice, "Whether D is C").named({{"1", 1}, {"0", 0}}).when(is_lt_call)
        .by_default([](const Call& c) { return value(!is_lt_call(c) || c.type_c == c.out); }),
    row<&Call::pointer_arrays>("pointer_arrays", choice, "Pass the batch as arrays of pointers").flag()
        .when(is_lt_call),
    row<&Call::layout>("layout", choice, "CBLAS's memory order for all matrices").order().when(is_not_lt),
    row<&Call::order_a>("orderA", choice, "Memory order of A").order().when(is_lt_call)
        .by_default([](const Call& c) { return value(c.layout); }),
    row<&Call::order_b>("orderB", choice, "Memory order of B").order().when(is_lt_call).by_default(get_gemm_layout),
    row<&Call::order_c>("orderC", choice, "Memory order of C and D").order().when(is_lt_call)
        .by_default(get_gemm_layout),
    row<&Call::epilogue>("epilogue", choice, "What follows the product").when(is_lt_call)
        .named({{"none", 1}, {"bias", 4}, {"relu", 2}, {"gelu", 32}, {"relu_bias", 6}, {"gelu_bias", 36},
                {"relu_aux", 130}, {"gelu_aux", 160}, {"relu_aux_bias", 134}, {"gelu_aux_bias", 164}, {"drelu", 136},
                {"dgelu", 192}, {"drelu_bgrad", 152}, {"dgelu_bgrad", 208}, {"bgrada", 256}, {"bgradb", 512}}),
    row<&Call::type_aux>("type_aux", kind, "Type of an FP8 product's GELU aux matrix").data_type()
        .when([](const Call& c) { return is_fp8_call(c) && uses_aux(c) && !aux_is_mask(c.epilogue); })
        .by_default([](const Call& c) { return value(c.type_c); }),
    row<&Call::type_bias>("type_bias", choice, "BIAS_DATA_TYPE; by default it is not set").when(uses_bias)
        .named({{"default", kDefaultBiasType}, {"f32", value(DataType::f32)}, {"f64", value(DataType::f64)},
                {"f16", value(DataType::f16)}, {"bf16", value(DataType::bf16)}}),
    row<&Call::scalars>("scalars", choice, "Pointer mode of alpha and beta")
        .enumerate_names({"host", "device", "vectors", "alpha_vector_beta_zero", "alpha_vector_beta_host"}),

    row<&Call::lda>("lda", stride, "Leading dimension of A").by_default(get_packed_ld<OperandRole::a>),
    row<&Call::ldb>("ldb", stride, "Leading dimension of B").when(is_gemm_call)
        .by_default(get_packed_ld<OperandRole::b>),
    row<&Call::ldc>("ldc", stride, "Leading dimension of C; 0 broadcasts it when inplace=0").when(is_gemm_call)
        .by_default(get_packed_ld<OperandRole::c>),
    row<&Call::ldd>("ldd", stride, "Leading dimension of D").when(has_separate_d)
        .by_default(get_packed_ld<OperandRole::d>),
    row<&Call::ld_aux>("ldaux", stride, "Leading dimension of the aux matrix; in bits for a ReLU mask").when(uses_aux)
        .by_default([](const Call& c) { return round_up(std::max<Value>(c.m, 1), aux_stride_unit(c.epilogue)); }),
    row<&Call::incx>("incx", number, "Increment of x").when(is_gemv_call),
    row<&Call::incy>("incy", number, "Increment of y").when(is_gemv_call),
    row<&Call::stride_a>("strideA", stride, "Batch stride in elements of A; 0 broadcasts").when(is_batched)
        .by_default(get_packed_stride<OperandRole::a>),
    row<&Call::stride_b>("strideB", stride, "Batch stride in elements of B").in_gemv("stridex").when(is_batched)
        .by_default(get_packed_stride<OperandRole::b>),
    row<&Call::stride_c>("strideC", stride, "Batch stride in elements of C").in_gemv("stridey").when(is_batched)
        .by_default(get_packed_stride<OperandRole::c>),
    row<&Call::stride_d>("strideD", stride, "Batch stride in elements of D").when(has_separate_d)
        .by_default([](const Call& c) { return c.in_place ? 1 : get_packed_stride<OperandRole::d>(c); }),
    row<&Call::stride_bias>("strideBias", stride, "Batch stride in elements of the bias or its gradient")
        .when(uses_bias)
        .by_default([](const Call& c) {
          return writes_bias(c.epilogue) ? get_packed_stride<OperandRole::bias>(c) : 0;
        }),
    row<&Call::stride_aux>("strideAux", stride, "Batch stride in elements or bits of the aux matrix").when(uses_aux)
        .by_default([](const Call& c) { return uses_aux(c) ? get_packed_stride<OperandRole::aux>(c) : 0; }),
    row<&Call::stride_alpha>("strideAlpha", stride, "Batch stride in elements of the alpha vector")
        .when([](const Call& c) { return c.scalars == PointerMode::alpha_vector_beta_host; }),
    row<&Call::offset_b>("offsetB", number, "Elements from A to B, which then lies in A's buffer").in_gemv("offsetx")
        .named({{"none", kSeparateB}}).range(0, kMaxSize)
        .when([](const Call& c) { return c.type == c.type_b && !uses_pointer_arrays(c); }),
    row<&Call::index_bits>("index", choice, "Width of sizes; 64 calls the _64 variant")
        .named({{"32", 32}, {"64", 64}})
        .when(is_not_lt).by_default(get_required_index_bits),
  };
}

std::vector<Key> make_option_keys() {
  using enum KeyCategory;
  return {
    row<&Call::alpha>("alpha", scalar, "Factor of the product; a vector holds small multiples of it"),
    row<&Call::alpha_im>("alpha_im", scalar, "Imaginary part of alpha").when(has_complex_type),
    row<&Call::beta>("beta", scalar, "Factor of C")
        .when([](const Call& c) { return c.scalars != PointerMode::alpha_vector_beta_zero; }),
    row<&Call::beta_im>("beta_im", scalar, "Imaginary part of beta")
        .when([](const Call& c) { return has_complex_type(c) && c.scalars != PointerMode::alpha_vector_beta_zero; }),
    row<&Call::c_pointer>("pointerC", choice, "What is passed as C when beta=0: its own buffer, null, or A's pointer")
        .enumerate_names({"own", "null", "A"}).when([](const Call& c) {
            return !c.in_place && !c.pointer_arrays && c.beta == 0 && c.beta_im == 0 && !has_device_beta(c.scalars);
          }),
    row<&Call::scaling>("scaling", choice, "FP8 scale mode; block_a and block_b pair 128x128 blocks with vec128")
        .enumerate_names({"tensor", "outer", "vec128", "block_a", "block_b"}).when(is_fp8_call),
    row<&Call::scale_a>("scale_a", scalar, "Scale of A; 1 passes none").when(is_lt_call),
    row<&Call::scale_b>("scale_b", scalar, "Scale of B").when(is_lt_call),
    row<&Call::scale_c>("scale_c", scalar, "Scale of C").when(is_fp8_call),
    row<&Call::scale_d>("scale_d", scalar, "Scale of an FP8 result")
        .when([](const Call& c) { return is_lt_call(c) && is_fp8(c.out); }),
    row<&Call::scale_aux>("scale_aux", scalar, "Scale of an FP8 aux matrix").when(writes_fp8_aux),
    row<&Call::amax>("amax", choice, "Ask for the largest magnitude in the result").flag().when(is_fp8_call),
    row<&Call::amax_aux>("amax_aux", choice, "Ask for the largest magnitude in an FP8 aux matrix").flag()
        .when(writes_fp8_aux),
    row<&Call::fast_accum>("fast_accum", choice, "FP8 fast accumulation").flag().when(is_fp8_call),

    row<&Call::math>("math", choice, "Math mode of the handle").when(is_not_lt).any_int()
        .named({{"default", 0}, {"pedantic", 2}, {"tf32", 3}, {"tensor_op", 1}, {"bf16x9", 4}, {"fixed_point", 8}}),
    row<&Call::reduce>("reduce", choice, "Types in which split-K parts may be added")
        .enumerate_names({"any", "compute"}),
    row<&Call::eager>("eager", choice, "Emulate whenever possible, not only when it is faster").flag()
        .when([](const Call& c) {
          return asks_for_fixed_point(c) || c.math == MathMode::bf16x9 || c.compute == ComputeType::bf16x9;
        }),
    row<&Call::mantissa_bits>("mantissa_bits", number, "Bits of FP64 emulation").named({{"dynamic", 0}}).range(1, 512)
        .when(asks_for_fixed_point),

    row<&Call::algo>("algo", number, "cublasGemmAlgo_t").any_int()
        .named({{"default", kDefaultGemmAlgo}, {"tensor_op", kTensorOpGemmAlgo}, {"autotune", kAutotuneGemmAlgo}})
        .when([](const Call& c) { return c.api == EntryPoint::ex && !is_grouped(c.op); }),
    row<&Call::algo_id>("algo_id", algorithm, "A cuBLASLt algorithm, configured by the next eight keys")
        .named({{"none", kNoAlgoId}}).when(is_lt_call),
    row<&Call::tile>("tile", algorithm, "cublasLtMatmulTile_t"),
    row<&Call::stages>("stages", algorithm, "cublasLtMatmulStages_t"),
    row<&Call::splitk>("splitk", algorithm, "Parts into which k is split").any_int(),
    row<&Call::reduction>("reduction", algorithm, "cublasLtReductionScheme_t"),
    row<&Call::swizzle>("swizzle", algorithm, "CTA swizzling"),
    row<&Call::custom>("custom", algorithm, "The algorithm's custom option"),
    row<&Call::inner_shape>("inner_shape", algorithm, "cublasLtMatmulInnerShape_t").range(0, USHRT_MAX),
    row<&Call::cluster>("cluster", algorithm, "cublasLtClusterShape_t").range(0, USHRT_MAX),
    row<&Call::heuristic>("heuristic", number, "Which of the heuristic's candidates, modulo count; implicit passes none")
        .named({{"implicit", kImplicitHeuristic}}).range(0, 63).when(uses_heuristic),
    row<&Call::tweak>("tweak", number, "Seed of a random configuration that passes cublasLtMatmulAlgoCheck")
        .range(0, INT_MAX).when([](const Call& c) { return uses_heuristic(c) && c.heuristic != kImplicitHeuristic; }),
    row<&Call::workspace>("workspace", number, "Bytes; by default the handle's own pool, or 32 MiB for lt")
        .named({{"default", kDefaultWorkspace}}).range(0, kMaxWorkspaceBytes),
    row<&Call::dirty>("dirty", choice, "Fill the workspace with set bits first").flag()
        .when([](const Call& c) { return is_lt_call(c) || c.workspace != kDefaultWorkspace; }),
    row<&Call::null_workspace>("null_workspace", choice, "Pass an empty workspace as a null pointer").flag()
        .when([](const Call& c) { return c.workspace == 0; }),
    row<&Call::thread_count>("threads", number, "Threads that a CBLAS may use; by default the library's own setting")
        .named({{"default", kDefaultThreadCount}}).range(1, 256).when(is_not_lt),
    row<&Call::sm_count>("sm_count", number, "SM-count target; 0 uses every SM").range(0, 1024),
    row<&Call::side_stream>("stream", choice, "Which of two streams").flag(),
    row<&Call::graph>("graph", choice, "Capture the call in a graph and launch that").flag(),
    row<&Call::twice>("twice", choice, "Run it twice and require the same bits").flag(),

    row<&Call::null>("null", choice, "A pointer to pass as null").enumerate_names({"none", "alpha", "beta", "C"}),
    row<&Call::align_a>("alignA", alignment, "Alignment of A in bytes, and no more; flush touches the guard page")
        .alignment(),
    row<&Call::align_b>("alignB", alignment, "Alignment of B").alignment().in_gemv("alignx")
        .when([](const Call& c) { return !has_aliased_inputs(c); }),
    row<&Call::align_c>("alignC", alignment, "Alignment of C").alignment().in_gemv("aligny"),
    row<&Call::align_d>("alignD", alignment, "Alignment of D").alignment().when(has_separate_d),
    row<&Call::align_bias>("alignBias", alignment, "Alignment of the bias or its gradient").alignment().when(uses_bias),
    row<&Call::align_aux>("alignAux", alignment, "Alignment of the aux matrix").alignment().when(uses_aux),
    row<&Call::align_scale>("alignScale", alignment, "Alignment of each FP8 scale and amax").alignment()
        .when(is_fp8_call),
    row<&Call::guard>("guard", probe, "The end of each operand that lies against an unmapped page")
        .enumerate_names({"end", "start", "none"}),
    row<&Call::data>("data", probe, "Kind of data")
        .enumerate_names({"exact", "dense", "precision", "random", "special"}),
    row<&Call::seed>("seed", probe, "Seed of the data").range(0, kMaxSize),
    row<&Call::exponent_a>("expA", data, "A is multiplied by 2 to this power").exponent(),
    row<&Call::exponent_b>("expB", data, "B or x is multiplied by 2 to this power").exponent(),
    row<&Call::exponent_c>("expC", data, "C or y, and the bias, are multiplied by 2 to this power").exponent(),
    row<&Call::row_exponent>("expRow", data, "Some rows of op(A), C and the bias are multiplied by 2 to this power")
        .exponent(),
    row<&Call::column_exponent>("expColumn", data, "Some columns of op(B) and C are multiplied by 2 to this power")
        .exponent(),
    row<&Call::k_exponent>("expK", data, "At some k indexes, A is multiplied and B divided by 2 to this power")
        .exponent(),
    row<&Call::zeros>("zeros", data, "Some rows of op(A), or columns of op(B), are all zero")
        .enumerate_names({"none", "rows", "columns"}),
    row<&Call::signs>("signs", data, "Signs of the terms of each sum")
          .enumerate_names({"mixed", "positive", "negative"}),
  };
}
// clang-format on

/// The order of the keys is stored: it determines printed case lines, and therefore entry ids.
std::vector<Key> make_table() {
  std::vector<Key> table = make_problem_keys();
  append_all(table, make_option_keys());
  return table;
}

}  // namespace

std::span<const Key> keys() {
  static const std::vector<Key> table = [] {
    std::vector<Key> rows = make_table();
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index].index = index;
    return rows;
  }();
  return table;
}

}  // namespace gemmfuzz
