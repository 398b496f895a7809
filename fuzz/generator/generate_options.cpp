#include "fuzz/generator/call_builder.h"
#include "fuzz/generator/distributions.h"
#include "model/layout.h"
#include "model/operand_keys.h"
#include "oracle/reduced_problem.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

void generate_fp8_features(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  builder.set<&Call::fast_accum>(rng.sample_bool(0.35));
  if (call.type_c != call.out) builder.set<&Call::in_place>(false);
  if (is_fp8(call.out) && rng.sample_bool(0.4)) builder.set<&Call::type_aux>(call.out);
  if (!builder.uses(GeneratorFeature::fp8_scales)) return;
  const auto scale = [&] { return rng.sample_one_of({1.0, 1.0, 2.0, 0.5, 0.5, -1.0}); };
  if (!is_fp8(call.out) && rng.sample_bool(0.55)) builder.set<&Call::scaling>(rng.sample_between(1, 4));
  builder.set<&Call::scale_a>(scale());
  builder.set<&Call::scale_b>(scale());
  if (rng.sample_bool(0.25)) builder.set<&Call::scale_c>(scale());
  builder.set<&Call::scale_d>(scale());
  builder.set<&Call::scale_aux>(scale());
  builder.set<&Call::amax>(rng.sample_bool(is_fp8(call.out) ? 0.6 : 0.1));
  builder.set<&Call::amax_aux>(rng.sample_bool(0.5));
}

void generate_algorithm(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  if (builder.call().op != Op::lt) {
    if (!builder.uses(GeneratorFeature::gemm_algo)) return;
    const bool may_autotune = builder.profile == Profile::small && rng.sample_bool(0.02);
    builder.set<&Call::algo>(
        may_autotune ? kAutotuneGemmAlgo
                     : rng.sample_one_of({kTensorOpGemmAlgo, rng.sample_between(0, 23), rng.sample_between(100, 115)}));
  } else if (builder.uses(GeneratorFeature::random_algorithm)) {
    builder.set<&Call::tweak>(rng.sample_between(1, 1 << 20));
  } else if (builder.uses(GeneratorFeature::candidates)) {
    builder.set<&Call::heuristic>(rng.sample_bool(0.1) ? kImplicitHeuristic
                                                       : rng.sample_between(1, rng.sample_one_of({3, 7, 7, 23})));
  }
}

}  // namespace

void generate_entry_point(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  std::vector<EntryPoint> apis;
  for (const EntryPoint api : {EntryPoint::typed, EntryPoint::typed, EntryPoint::ex, EntryPoint::ex,
                               EntryPoint::typed_ex, EntryPoint::gauss}) {
    if ((builder.is_for_cublas() || api == EntryPoint::typed) && has_routine(call, api)) apis.push_back(api);
  }
  builder.set<&Call::api>(rng.sample_element(apis));
  if (rng.sample_bool(is_fp8(call.type) ? 0.97 : call.type == DataType::i8 ? 0.35 : 0)) {
    builder.set<&Call::transa>(Transpose::t);
  } else {
    const auto transpose = [&] {
      return rng.sample_bool(is_complex(call.type) ? 0.33 : 0.02) ? Transpose::c
                                                                  : rng.sample_one_of({Transpose::n, Transpose::t});
    };
    builder.set<&Call::transa>(transpose());
    builder.set<&Call::transb>(transpose());
  }
  if (builder.is_for_cublas() && builder.uses(GeneratorFeature::device_scalars) && !is_grouped(call.op))
    builder.set<&Call::scalars>(PointerMode::device);
  if (builder.target_class != TargetClass::gpu && builder.uses(GeneratorFeature::row_major))
    builder.set<&Call::layout>(MemoryOrder::row);

  if (builder.is_for_cublas() && builder.uses(GeneratorFeature::wide_index)) builder.set<&Call::index_bits>(64);
  builder.apply_constraints();
}

void generate_lt_features(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (call.op != Op::lt) return;
  if (builder.uses(GeneratorFeature::out_of_place)) builder.set<&Call::in_place>(false);
  if (!is_complex(call.type) && !is_integer(call.type) && builder.uses(GeneratorFeature::epilogue)) {
    const auto& names = get_key<&Call::epilogue>().names;
    builder.set<&Call::epilogue>(rng.sample_bool(0.2)
                                     ? Epilogue::bias
                                     : static_cast<Epilogue>(rng.sample_element(std::span(names).subspan(1)).value));
  } else if (builder.uses(GeneratorFeature::pointer_arrays)) {
    builder.set<&Call::pointer_arrays>(true);
  }
  if (builder.uses(GeneratorFeature::row_order)) {
    const bool all = rng.sample_bool(0.3);
    builder.set<&Call::order_a>(all || rng.sample_bool(0.5));
    builder.set<&Call::order_b>(all || rng.sample_bool(0.5));
    builder.set<&Call::order_c>(rng.sample_bool(call.epilogue != Epilogue::none ? 0.1 : all ? 1 : 0.5));
  }
  if (call.out != DataType::i32 && !call.pointer_arrays && builder.uses(GeneratorFeature::vectors))
    builder.set<&Call::scalars>(rng.sample_between(2, 4));
  if (is_fp8(call.type)) generate_fp8_features(builder);
  builder.apply_constraints();
  if (has_bias(call.epilogue) && builder.uses(GeneratorFeature::framework_arguments)) {
    builder.set<&Call::type_bias>(rng.sample_bool(0.6)
                                      ? get_default_bias_type(call)
                                      : rng.sample_one_of({DataType::f32, DataType::f16, DataType::bf16}));
  }
  if (!call.in_place && builder.uses(GeneratorFeature::framework_arguments))
    builder.set<&Call::c_pointer>(rng.sample_one_of({CPointer::null, CPointer::a}));
}

void generate_modes(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (!builder.is_for_cublas()) {
    // A threaded call runs exclusively, libraries split only large calls among threads, and a batch is only a loop.
    const bool is_large = builder.profile == Profile::medium || builder.profile == Profile::skinny;
    const bool is_threaded =
        call.batch <= 4 && builder.uses(GeneratorFeature::threads) && (is_large || rng.sample_bool(0.1));
    builder.set<&Call::thread_count>(is_threaded ? rng.sample_one_of({2, 2, 3, 4, 7}) : 1);
    return builder.apply_constraints();
  }
  const int bytes = get_format(call.type).bytes;
  if (bytes >= 4 && builder.uses(GeneratorFeature::emulation)) {
    if (bytes == 8 || rng.sample_bool(0.1))
      builder.set<&Call::math>(bytes == 8 ? MathMode::fixed_point : MathMode::bf16x9);
  } else if (builder.uses(GeneratorFeature::math)) {
    builder.set<&Call::math>(
        rng.sample_one_of({MathMode::pedantic, MathMode::tf32, MathMode::tf32, MathMode::tensor_op}));
  }
  builder.set<&Call::eager>(rng.sample_bool(0.6));
  if (rng.sample_bool(0.5))
    builder.set<&Call::mantissa_bits>(rng.sample_one_of<std::int64_t>({55, 55, 79, rng.sample_between(24, 104)}));
  generate_algorithm(builder);
  if (call.heuristic != kImplicitHeuristic && rng.sample_bool(get_size(call.type_c) == 2 ? 0.35 : 0.08))
    builder.set<&Call::reduce>(ReductionPolicy::compute);
  if (builder.uses(GeneratorFeature::workspace)) {
    builder.set<&Call::workspace>(
        rng.sample_one_of({std::int64_t{0}, 16 * kKiB, kMiB, 4 * kMiB, kMaxWorkspaceBytes, sample_size(rng, kMiB)}));
    builder.set<&Call::dirty>(rng.sample_bool(0.4));
    builder.set<&Call::null_workspace>(call.workspace == 0 && rng.sample_bool(0.5));
  }
  if (builder.uses(GeneratorFeature::fewer_sms)) builder.set<&Call::sm_count>(sample_size(rng, 128));
  builder.set<&Call::side_stream>(builder.uses(GeneratorFeature::streams));
  builder.set<&Call::graph>(builder.uses(GeneratorFeature::graph));
  builder.apply_constraints();
}

void generate_data_and_scalars(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  const bool repeats = builder.profile != Profile::giant && builder.uses(GeneratorFeature::repeat);
  builder.set<&Call::twice>(repeats);
  builder.set<&Call::seed>(rng.sample_between(0, 99999));
  // Only rounding shows a change in the order of a sum.
  const DataPattern data = repeats ? DataPattern::random
                           : builder.uses(GeneratorFeature::special_values)
                               ? DataPattern::special
                               : rng.sample_one_of({DataPattern::exact, DataPattern::exact, DataPattern::exact,
                                                    DataPattern::exact, DataPattern::random, DataPattern::precision});
  if (!is_integer(call.type)) builder.set<&Call::data>(data);
  if (builder.uses(GeneratorFeature::scalars)) {
    const auto scalar = [&] {
      const double value = sample_scalar(rng, call.data == DataPattern::random);
      if (call.op == Op::lt && call.out == DataType::i32) return value == 0 ? 0.0 : 1.0;
      return scale_type(call) == DataType::i32 ? std::ceil(value) : value;
    };
    if (rng.sample_bool(0.6)) builder.set<&Call::alpha>(scalar());
    builder.set<&Call::beta>(scalar());
    builder.set<&Call::alpha2>(scalar());
    builder.set<&Call::beta2>(scalar());
    if (rng.sample_bool(0.4)) builder.set<&Call::alpha_im>(scalar());
    if (rng.sample_bool(0.4)) builder.set<&Call::beta_im>(scalar());
  }
  builder.apply_constraints();
  if (call.data == DataPattern::exact && !is_integer(call.type) && rng.sample_bool(0.75) && is_sparsified(call))
    builder.set<&Call::data>(DataPattern::dense);
}

void generate_placement(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const Call& call = builder.call();
  if (rng.sample_bool(0.25)) builder.set<&Call::guard>(GuardPageSide::start);
  const bool misaligns = builder.uses(GeneratorFeature::misalignment);
  // An over-read is detected only if the operand is adjacent to the guard page, or less than one vector load from it.
  const std::int64_t common_alignment =
      rng.sample_one_of({kDefaultAlignment, kDefaultAlignment, kAlignToGuardPage, kAlignToGuardPage, std::int64_t{16}});
  for (const auto& [role, key] : kAlignmentKeys) {
    if (!key().applies(call)) continue;
    builder.set(key(), misaligns && rng.sample_bool(0.4)
                           ? get_size(get_layout(call, role).type) << rng.sample_between(0, 3)
                           : common_alignment);
  }
  builder.apply_constraints();
}

}  // namespace gemmfuzz
