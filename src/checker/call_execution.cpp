#include "checker/call_execution.h"

#include <bit>

namespace gemmfuzz {
namespace {

void fill_pointer_array(OperandSpec& array, const CallExecution& execution) {
  const auto matrix = static_cast<OperandRole>(static_cast<int>(array.role) - static_cast<int>(OperandRole::array_a));
  for (std::size_t index = 0; index < execution.problem.operands.size(); ++index) {
    const OperandSpec& operand = execution.problem.operands[index];
    if (operand.role != matrix) continue;
    const OperandLayout layout =
        get_layout(get_group(get_valid_call(execution.call, execution.contract), operand.group), matrix);
    for (std::int64_t batch_index = 0; batch_index < layout.sizes[2]; ++batch_index) {
      array.initial.push_back(std::bit_cast<std::uint64_t>(execution.addresses[index] +
                                                           batch_index * layout.strides[2] * get_size(layout.type)));
    }
  }
}

}  // namespace

void CallExecution::add_regions(RegionTable& table, const std::function<BufferPlacement(const OperandLayout&)>& place) {
  for (OperandSpec& operand : problem.operands) {
    const BufferPlacement placement = place(operand.layout);
    if (operand.layout.type == DataType::address) fill_pointer_array(operand, *this);
    addresses.push_back(placement.address);
    first_regions.push_back(table.regions.size());
    table.add(operand, placement);
  }
  first_regions.push_back(table.regions.size());
}

OperandPointers CallExecution::pointers() const {
  OperandPointers operand_pointers;
  for (std::size_t index = 0; index < problem.operands.size(); ++index) {
    const OperandSpec& operand = problem.operands[index];
    if (operand.group == 0) operand_pointers[operand.role] = addresses[index];
  }
  set_aliased_pointers(operand_pointers, call);
  return operand_pointers;
}

}  // namespace gemmfuzz
