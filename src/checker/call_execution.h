#pragma once

#include <vector>

#include "model/contract.h"
#include "oracle/call_expectation.h"
#include "target/target.h"

namespace gemmfuzz {

/// The state of one call: its expectations, operand addresses and result.
struct CallExecution {
  Call call;
  ContractResult contract;
  CallExpectation problem;
  std::vector<std::byte*> addresses;       ///< One address for each operand.
  std::vector<std::size_t> first_regions;  ///< First region index of each operand, then the end index.
  CallResult result;
  bool is_repeat = false;  ///< The output must be bit-identical to that of the previous execution.

  /// Assigns each operand the address that `place` returns, and adds its regions to `table`.
  void add_regions(RegionTable& table, const std::function<BufferPlacement(const OperandLayout&)>& place);
  [[nodiscard]] OperandPointers pointers() const;
};

}  // namespace gemmfuzz
