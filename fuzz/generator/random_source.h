#pragma once

#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace gemmfuzz {

/// Samples RapidCheck generators and uniform values from one rc::Random.
///
/// Never sample twice in one expression unless C++ orders the two: compilers for x86-64 and aarch64 evaluate function
/// arguments in opposite orders, and a seed must give the same cases on both.
class RandomSource {
 public:
  explicit RandomSource(const rc::Random& random) : uniform_(random), splitting_(uniform_.split()) {}

  template <typename Value>
  Value operator()(const rc::Gen<Value>& generator) {
    return generator(splitting_.split(), rc::kNominalSize).value();
  }

  /// Samples an integer in [`low`, `high`]; returns `low` if the range is empty.
  std::int64_t sample_between(std::int64_t low, std::int64_t high) {
    return high <= low ? low
                       : low + static_cast<std::int64_t>(uniform_.next() % static_cast<std::uint64_t>(high - low + 1));
  }

  double sample_fraction() { return static_cast<double>(uniform_.next() >> 11) * 0x1p-53; }
  bool sample_bool(double probability) { return sample_fraction() < probability; }

  template <typename Range>
  auto sample_element(const Range& items) {
    return *std::next(std::begin(items), sample_between(0, std::ssize(items) - 1));
  }

  template <typename Item>
  Item sample_one_of(std::initializer_list<Item> items) {
    return sample_element(items);
  }

 private:
  rc::Random uniform_, splitting_;
};

/// Returns a random state that depends only on the three arguments.
inline rc::Random make_random_source(std::uint64_t seed, std::uint64_t stream_id, std::int64_t case_index) {
  return {rc::Random::Key{seed, stream_id, static_cast<std::uint64_t>(case_index), 0}};
}

}  // namespace gemmfuzz
