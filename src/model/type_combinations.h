#pragma once

#include <span>

#include "model/call.h"

namespace gemmfuzz {

/// The operand types and compute type of a call.
struct TypeCombination {
  DataType a, b, c, out;
  ComputeType compute;
  bool operator==(const TypeCombination&) const = default;
};

/// Returns the documented combinations in shrinking order, simplest first.
std::span<const TypeCombination> get_type_combinations();

constexpr TypeCombination get_type_combination(const Call& call) {
  return {call.type, call.type_b, call.type_c, call.out, call.compute};
}

/// Returns whether the cuBLAS documentation lists `combination` for any entry point of `op`.
bool is_documented(Op op, const TypeCombination& combination);

/// Returns whether cuBLAS has an `api` entry point for the operation and types of `call`.
bool has_routine(const Call& call, EntryPoint api);

DataType get_default_output_type(DataType input);
ComputeType get_default_compute_type(DataType input, DataType output);

/// Returns the type of alpha and beta.
DataType scale_type(const Call& call);

}  // namespace gemmfuzz
