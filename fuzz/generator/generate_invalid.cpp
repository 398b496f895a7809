#include "fuzz/generator/call_builder.h"
#include "model/layout.h"

namespace gemmfuzz {
namespace {

void set_negative_size(CallBuilder& builder) {
  const Key* key =
      builder.rng.sample_one_of({&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>(),
                                 &get_key<&Call::batch>(), &get_key<&Call::m2>(), &get_key<&Call::batch2>()});
  builder.set(*key, builder.rng.sample_one_of({-1, -1, -2, -1000}));
}

void set_short_leading_dimension(CallBuilder& builder) {
  const auto [role, key] = builder.rng.sample_one_of({std::pair{OperandRole::a, &get_key<&Call::lda>()},
                                                      {OperandRole::b, &get_key<&Call::ldb>()},
                                                      {OperandRole::c, &get_key<&Call::ldc>()}});
  const std::int64_t length = stored_shape(builder.call(), role).length;
  builder.set(*key, builder.rng.sample_one_of<std::int64_t>({length - 1, length - 1, length / 2, 0, -length}));
}

void set_unknown_operation(CallBuilder& builder) {
  const Value operation = builder.rng.sample_one_of({-1, 4, 7, 255});
  builder.set(
      *builder.rng.sample_one_of({&get_key<&Call::transa>(), &get_key<&Call::transb>(), &get_key<&Call::transa2>()}),
      operation);
}

void set_zero_increment(CallBuilder& builder) {
  builder.set(*builder.rng.sample_one_of({&get_key<&Call::incx>(), &get_key<&Call::incy>()}), 0);
}
void set_null_pointer(CallBuilder& builder) {
  builder.set<&Call::null>(builder.rng.sample_one_of({NullArgument::alpha, NullArgument::beta, NullArgument::c}));
}
void set_unknown_math_mode(CallBuilder& builder) {
  builder.set<&Call::math>(builder.rng.sample_one_of<std::int64_t>({-1, builder.rng.sample_between(32, 39), 1000}));
}
void set_unknown_algorithm(CallBuilder& builder) {
  builder.set<&Call::algo>(builder.rng.sample_one_of({-2, 24, 98, 116, 777}));
}
void set_device_pointer_mode(CallBuilder& builder) { builder.set<&Call::scalars>(PointerMode::device); }
void set_unsupported_scale(CallBuilder& builder) {
  builder.set(*builder.rng.sample_one_of({&get_key<&Call::scale_a>(), &get_key<&Call::scale_b>()}), real_value(2));
}
void set_invalid_aux_stride(CallBuilder& builder) {
  builder.set<&Call::ld_aux>(
      builder.rng.sample_one_of<std::int64_t>({0, builder.call().ld_aux + 1, builder.call().ld_aux + 4}));
}

void set_incompatible_types(CallBuilder& builder) {
  const Key& key =
      *builder.rng.sample_one_of({&get_key<&Call::type_b>(), &get_key<&Call::out>(), &get_key<&Call::compute>()});
  builder.set(key, builder.rng.sample_element(key.names).value);
}

}  // namespace

/// A rule that does not apply to the call leaves it valid, and the generator retries.
void violate_one_rule(CallBuilder& builder) {
  if (builder.profile != Profile::invalid) return;
  builder.rng.sample_one_of({set_negative_size, set_short_leading_dimension, set_unknown_operation, set_zero_increment,
                             set_null_pointer, set_unknown_math_mode, set_unknown_algorithm, set_device_pointer_mode,
                             set_unsupported_scale, set_invalid_aux_stride, set_incompatible_types})(builder);
  builder.apply_constraints();
}

}  // namespace gemmfuzz
