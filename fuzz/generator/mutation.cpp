#include "fuzz/generator/mutation.h"

#include <cmath>

#include "fuzz/generator/distributions.h"
#include "model/edit.h"
#include "model/layout.h"
#include "model/operand_keys.h"
#include "oracle/reduced_problem.h"
#include "results/profile.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// A packed leading dimension was aligned by the old size; padding preserves that alignment, and so the kernel.
Call match_stride_alignment(const Call& call, const Call& reference) {
  std::vector<KeyAssignment> strides;
  for (const auto& [role, ld, stride] : kMatrixStrideKeys) {
    if (ld().get(reference) > 0)
      strides.push_back({&ld(), round_up(ld().get(call), get_alignment(ld().get(reference), 16))});
  }
  return edited(call, strides, StridePolicy::alignment);
}

void choose_data(RandomSource& rng, Call& call, DataPattern data) {
  call.data = is_integer(call.type) ? DataPattern::exact : data;
  if (call.data == DataPattern::exact && !is_integer(call.type) && rng.sample_bool(0.75) && is_sparsified(call))
    call.data = DataPattern::dense;
}

/// These modes are slow, and unrelated to the kernel for which the call became a seed.
void drop_slow_modes(Call& call) {
  call.graph = false;
  if (call.algo == kAutotuneGemmAlgo) call.algo = kDefaultGemmAlgo;
}

/// Most changes are small enough to select the same kernel with a different tile remainder.
Call mutate_size(RandomSource& rng, const Call& call) {
  const Key& key = *rng.sample_one_of({&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>(),
                                       &get_key<&Call::k>(), &get_key<&Call::batch>()});
  const Value size = std::max<Value>(key.get(call), 1);
  const Value unit = rng.sample_bool(0.5) ? 1 : get_alignment(size, 16);
  Value new_size = 0;
  switch (rng.sample_between(0, 5)) {
    case 0:
    case 1: new_size = size + unit * rng.sample_one_of({-3, -2, -1, 1, 1, 2, 3}); break;
    case 2:
      new_size = round_up(size, 1LL << rng.sample_between(2, 9));
      new_size += rng.sample_between(-1, 1);
      break;
    case 3:
    case 4: new_size = round_up(rng.sample_between(size / 2, 2 * size), unit); break;
    default: new_size = sample_size(rng, std::max<Value>(4 * size, 64));
  }
  const Call result = edited(call, key, std::max<Value>(new_size, 1), StridePolicy::alignment);
  return rng.sample_bool(0.3) ? result : match_stride_alignment(result, call);
}

Call copy_donor_option(RandomSource& rng, const Call& call, const Call& donor) {
  std::vector<const Key*> differing;
  for (const Key& key : keys()) {
    const bool is_option = key.category != KeyCategory::kind && key.category != KeyCategory::size &&
                           key.category != KeyCategory::stride && key.category != KeyCategory::data &&
                           key.category != KeyCategory::probe;
    if (is_option && key.get(call) != key.get(donor) && key.applies(call)) differing.push_back(&key);
  }
  if (differing.empty()) return call;
  const Key& key = *rng.sample_element(differing);
  return edited(call, key, key.get(donor), StridePolicy::alignment);
}

/// The exponents and the scalars keep a result in range only together, so they are replaced together.
Call copy_donor_values(const Call& call, const Call& donor) {
  std::vector<KeyAssignment> edits;
  for (const Key& key : keys()) {
    if (key.category == KeyCategory::data || key.category == KeyCategory::scalar)
      edits.push_back({&key, key.get(donor)});
  }
  return edited(call, edits, StridePolicy::value);
}

Call mutate_stride(RandomSource& rng, const Call& call) {
  const Key& key = *rng.sample_one_of({&get_key<&Call::lda>(), &get_key<&Call::ldb>(), &get_key<&Call::ldc>(),
                                       &get_key<&Call::ldd>(), &get_key<&Call::stride_a>(), &get_key<&Call::stride_b>(),
                                       &get_key<&Call::stride_c>()});
  const Value base = is_giant(call) ? key.get(call) : key.get_default(call);
  const Value alignment = 1LL << rng.sample_between(0, 5);
  return edited(call, key, round_up(base + rng.sample_one_of({0, 0, 1, 8}), alignment), StridePolicy::alignment);
}

constexpr Value kBlock = 16;

Value sample_size_for_same_kernel(RandomSource& rng, const Call& parent, Value size) {
  const Value top = round_up(size, kBlock);
  if (parent.algo_id != kNoAlgoId)
    return rng.sample_between(size, std::max(size, std::min(2 * top, kMaxSmallDimension)));
  return rng.sample_between(std::max(top - kBlock + 1, size * 3 / 4 + 1), std::min(top, size * 5 / 4));
}

}  // namespace

Call apply_mutations(RandomSource& rng, const Call& parent, const Call& donor) {
  Call child = parent;
  for (std::int64_t changes = rng.sample_one_of({1, 1, 2, 2, 3, 4}); changes > 0; --changes) {
    const std::int64_t choice = rng.sample_between(0, 9);
    child = choice < 5   ? mutate_size(rng, child)
            : choice < 9 ? copy_donor_option(rng, child, donor)
                         : mutate_stride(rng, child);
  }
  if (rng.sample_bool(0.5)) child = copy_donor_values(child, donor);
  child.seed = donor.seed;
  child.guard = donor.guard;
  choose_data(rng, child, donor.data == DataPattern::dense ? DataPattern::exact : donor.data);
  if (!donor.graph) drop_slow_modes(child);
  return child;
}

Call mutate_within_kernel(RandomSource& rng, const Call& parent) {
  std::vector<KeyAssignment> edits;
  for (const Key* key : {&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>()}) {
    const Value size = key->get(parent);
    // Libraries have kernels of their own for the smallest sizes.
    const bool is_large_k = size > kMaxSmallDimension && size == get_problem_size(parent).depth;
    if (size <= 2 || (!is_large_k && rng.sample_bool(0.4))) continue;
    // A large k is split into parts, so it has far more remainders than a tile has.
    const Value new_size =
        is_large_k ? rng.sample_between(size * 3 / 4, size * 5 / 4) : sample_size_for_same_kernel(rng, parent, size);
    edits.push_back(
        {key, round_up(new_size, is_fp8(parent.type) || rng.sample_bool(0.6) ? get_alignment(size, kBlock) : 1)});
  }
  for (const Key* key : {&get_key<&Call::alpha>(), &get_key<&Call::beta>()}) {
    const double scalar = rng.sample_one_of({1.0, -1.0, 2.0, 3.0});
    // The exponent of a wide scalar is kept, because the exponents of the operands depend on it.
    const auto old = std::bit_cast<double>(key->get(parent));
    if (old != 0 && parent.out != DataType::i32 && rng.sample_bool(0.5))
      edits.push_back({key, real_value(std::abs(std::ilogb(old)) > 2 ? std::ldexp(scalar, std::ilogb(old)) : scalar)});
  }
  Call child = match_stride_alignment(edited(parent, edits, StridePolicy::alignment), parent);
  child.seed = rng.sample_between(0, 99999);
  child.guard = rng.sample_bool(0.25) ? GuardPageSide::start : GuardPageSide::end;
  choose_data(rng, child,
              rng.sample_one_of({DataPattern::exact, DataPattern::exact, DataPattern::exact, DataPattern::random,
                                 DataPattern::precision, DataPattern::special}));
  drop_slow_modes(child);
  return child;
}

}  // namespace gemmfuzz
