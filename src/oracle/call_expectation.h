#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/layout.h"
#include "model/target_info.h"
#include "oracle/class_map.h"
#include "oracle/interval.h"

namespace gemmfuzz {

/// One buffer of a call: its initial contents and its expected contents after the call.
struct OperandSpec {
  OperandRole role = OperandRole::a;
  std::int64_t group = 0;
  OperandLayout layout;
  std::array<ClassMap, 3> maps;
  std::array<int, 3> table_strides{};
  std::vector<std::uint64_t> initial;  ///< Initial bits for each class and component. Empty means poison.
  std::vector<Interval> allowed;       ///< Expected interval for each class and component. Empty if read-only.
  bool may_be_unchanged = false;       ///< An element that keeps its initial value also passes.
  std::int64_t writable_padding = 0;   ///< Elements after each column that the library may write.
};

/// Everything that a target needs to run and check one call.
struct CallExpectation {
  std::vector<OperandSpec> operands;  ///< Pointer arrays stay empty until the operands have addresses.
  bool is_vacuous = true;
  /// The intervals assume exact partial sums, so a mismatch is unconfirmed until it is reproduced on exact data.
  bool assumes_exact_partial_sums = false;
};

struct OracleOptions {
  bool is_dense = false;                ///< One class for each index.
  bool requires_proven_bounds = false;  ///< Never assume exact partial sums.
};

/// `call` must be valid.
CallExpectation make_call_expectation(const Call& call, const TargetInfo& target_info, OracleOptions options = {});

/// Returns a hash of all the input data of `calls`. It is the same on every machine.
std::uint64_t compute_input_data_hash(const TestCase& calls);

/// Returns a description of the oracle limit that `call` exceeds, or an empty string.
std::string find_exceeded_limit(const Call& call, OracleOptions options);

}  // namespace gemmfuzz
