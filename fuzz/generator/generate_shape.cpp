#include <array>

#include "fuzz/generator/call_builder.h"
#include "fuzz/generator/distributions.h"
#include "model/layout.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

/// Generates the row count, column count, k and batch count. A dimension that the operation lacks stays 1.
class ShapeGenerator {
 public:
  static constexpr std::size_t kRows = 0, kColumns = 1, kReduction = 2, kBatch = 3;

  explicit ShapeGenerator(CallBuilder& builder)
      : builder_(&builder), rng_(&builder.rng), limits_(get_size_limits(builder.profile, builder.target_class)) {
    const Op op = builder.call().op;
    free_axes_ = {kRows, kReduction};
    if (!is_gemv(op)) free_axes_.push_back(kColumns);
    if (op == Op::lt ? rng_->sample_bool(0.3) : takes_batch(op)) free_axes_.push_back(kBatch);
  }

  void generate_bounded(std::int64_t max_size, std::int64_t max_batch_count) {
    for (const std::size_t axis : free_axes_)
      sizes_[axis] = sample_size(*rng_, axis == kBatch ? max_batch_count : max_size);
  }

  /// Generates a small output with a large k, for which libraries use split-k.
  void generate_large_k() {
    generate_bounded(rng_->sample_one_of({16, 64, 256}), 4);
    protected_axes_ = {kReduction};
    sizes_[kReduction] = rng_->sample_between(128, 128LL << rng_->sample_between(1, 9));
    if (!rng_->sample_bool(0.3)) return;
    sizes_[kReduction] = round_up(sizes_[kReduction], rng_->sample_one_of({8, 64, 512}));
    sizes_[kReduction] += rng_->sample_between(0, 1);
  }

  void generate_one_large_dimension() {
    const bool is_gpu = builder_->target_class == TargetClass::gpu;
    // On a CPU the time grows with every element, so the other sizes are mostly tiny.
    if (!is_gpu && rng_->sample_bool(0.85)) {
      generate_bounded(3, 2);
    } else {
      generate_bounded(rng_->sample_bool(0.8) ? 16 : 128, 4);
    }
    const std::size_t axis = rng_->sample_element(free_axes_);
    protected_axes_ = {axis};
    // A large k or batch count may be processed serially, so these use the full range less often.
    const bool uses_reduced_range = axis >= kReduction && rng_->sample_bool(is_gpu ? 0.8 : 0.5);
    const std::int64_t full_range = is_gpu || rng_->sample_bool(0.1) ? 1 << 24 : 1 << 22;
    const std::int64_t max_size =
        std::min<std::int64_t>(uses_reduced_range ? 1 << 20 : full_range, limits_.elements / 2);
    // A CPU runs few such cases, so it takes the larger of two sizes, which exceeds every limit that the smaller does.
    const std::int64_t second_sample = is_gpu ? 0 : sample_large_size(*rng_, max_size);
    sizes_[axis] = rng_->sample_bool(is_gpu ? 0.25 : 0.15)
                       ? sample_size(*rng_, 1 << 16)
                       : std::max(second_sample, sample_large_size(*rng_, max_size));
  }

  /// Puts an operand's size, in one dimension or in the product of two, at a 32-bit limit.
  void generate_giant() {
    generate_bounded(rng_->sample_one_of({2, 16, 64}), 2);
    const Call& call = builder_->call();
    const std::int64_t boundary = 1LL << rng_->sample_between(31, 32);
    const std::int64_t target =
        boundary / rng_->sample_one_of({std::int64_t{1}, get_size(call.type), get_size(call.out)});
    std::size_t first = rng_->sample_element(free_axes_);
    const std::size_t second = rng_->sample_element(free_axes_);
    if (first == second && first >= kReduction) first = kRows;  // A k or batch count of 2^31 would take minutes.
    protected_axes_ = {first, second};
    if (first == second) {
      sizes_[first] = target + rng_->sample_one_of({-16, -1, 0, 1, 16, 4096});
      return;
    }
    const auto [inner, outer] = std::minmax(first, second);
    sizes_[outer] = sample_size(*rng_, outer >= kReduction ? 1 << 18 : 1 << 26);
    sizes_[inner] = target / sizes_[outer] + rng_->sample_one_of({-1, 0, 1, 1, 16, 256});
    if (inner >= kReduction) sizes_[inner] = std::min<std::int64_t>(sizes_[inner], 1 << 22);
  }

  void finish() {
    const Call& call = builder_->call();
    // The fastest kernels, and all FP8 kernels, need columns that are a multiple of 16 bytes.
    if (rng_->sample_bool(is_fp8(call.type) ? 0.93 : 0.2)) {
      const std::int64_t unit = std::max<std::int64_t>(16 / get_size(call.type), 1);
      for (const std::size_t axis : {kRows, kReduction}) sizes_[axis] = round_up(sizes_[axis], unit);
      if (!is_gemv(call.op) && (!is_fp8(call.type) || has_block_scales(call.scaling)))
        sizes_[kColumns] = round_up(sizes_[kColumns], 4);
    }
    if (call.scaling != ScaleMode::tensor) sizes_[kBatch] = 1;
    if (builder_->profile != Profile::invalid && builder_->uses(GeneratorFeature::degenerate))
      sizes_[rng_->sample_element(free_axes_)] = 0;
    constexpr int kMaxReductionSteps = 24;
    for (int step = 0; step < kMaxReductionSteps &&
                       (apply_sizes(), !fits(builder_->call(), builder_->profile, builder_->target_class));
         ++step)
      reduce_one_size();
  }

 private:
  void apply_sizes() {
    const Call& call = builder_->call();
    const bool swaps = is_gemv(call.op) && call.transa != Transpose::n;
    builder_->set<&Call::m>(sizes_[swaps ? kReduction : kRows]);
    builder_->set<&Call::n>(sizes_[!is_gemv(call.op) ? kColumns : swaps ? kRows : kReduction]);
    builder_->set<&Call::k>(sizes_[kReduction]);
    builder_->set<&Call::batch>(sizes_[kBatch]);
    builder_->apply_constraints();
  }

  /// Resamples one size to at most half its value, preferring an axis outside `protected_axes_`.
  void reduce_one_size() {
    std::vector<std::size_t> axes = free_axes_;
    std::erase_if(axes,
                  [&](std::size_t axis) { return sizes_[axis] <= 1 || std::ranges::contains(protected_axes_, axis); });
    const std::size_t axis = rng_->sample_element(axes.empty() ? free_axes_ : axes);
    sizes_[axis] = sample_size(*rng_, sizes_[axis] / 2);
  }

  CallBuilder* builder_;
  RandomSource* rng_;
  ProblemSizeLimits limits_;
  std::array<std::int64_t, 4> sizes_{1, 1, 1, 1};
  std::vector<std::size_t> free_axes_, protected_axes_;
};

void generate_second_group(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  const std::int64_t max_size = builder.target_class == TargetClass::gpu ? 256 : 16;
  builder.set<&Call::groups>(rng.sample_one_of({1, 2, 2, 2, 3, 4, 9}));
  for (const Key* key :
       {&get_key<&Call::m2>(), &get_key<&Call::n2>(), &get_key<&Call::k2>(), &get_key<&Call::batch2>()}) {
    builder.set(*key, builder.uses(GeneratorFeature::degenerate)
                          ? 0
                          : sample_size(rng, key == &get_key<&Call::batch2>() ? 4 : max_size));
  }
  builder.set<&Call::transa2>(rng.sample_between(0, 1));
  builder.set<&Call::transb2>(rng.sample_between(0, 1));
}

}  // namespace

void generate_shape(CallBuilder& builder) {
  RandomSource& rng = builder.rng;
  if (is_grouped(builder.call().op)) generate_second_group(builder);
  ShapeGenerator shape(builder);
  switch (builder.profile) {
    case Profile::small: shape.generate_bounded(kMaxSmallDimension, 64); break;
    case Profile::invalid: shape.generate_bounded(64, 4); break;
    case Profile::medium:
      if (rng.sample_bool(0.35)) {
        shape.generate_large_k();
      } else {
        const std::int64_t max_batch_count = rng.sample_one_of({4, 256});
        shape.generate_bounded(rng.sample_one_of({1024, 8192}), max_batch_count);
      }
      break;
    case Profile::skinny: rng.sample_bool(0.3) ? shape.generate_large_k() : shape.generate_one_large_dimension(); break;
    case Profile::giant:
      // The other cases are small matrices with a very large stride, which are inexpensive.
      builder.target_class == TargetClass::gpu&& rng.sample_bool(0.15)
          ? shape.generate_giant()
          : shape.generate_bounded(rng.sample_one_of({8, 32, 32, 256}), 5);
  }
  shape.finish();
}

}  // namespace gemmfuzz
