#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gemmfuzz {

/// The enumerators of each family are in shrinking order, simplest first.
enum class Op : std::uint8_t { gemm, gemm_strided, gemm_batched, gemm_grouped, gemv, gemv_strided, gemv_batched, lt };

/// Operations of one family have the same arguments, except for the batch arguments.
enum class OperationFamily : std::uint8_t { gemm, gemv, lt };
inline constexpr std::array<std::string_view, 3> kFamilyNames = {"gemm", "gemv", "lt"};

/// How the batch elements are passed to the library.
enum class BatchMode : std::uint8_t { none, strided, pointers, grouped };

struct OpInfo {
  std::string_view name;
  OperationFamily family;
  BatchMode batching;
  std::size_t weight;       ///< Relative frequency in generated cases, based on the operation's fraction of past bugs.
  std::size_t blas_weight;  ///< The weight for a CBLAS target, where gemmfuzz implements a batch as a loop.
};

inline constexpr std::array kOps = {
    OpInfo{"gemm", OperationFamily::gemm, BatchMode::none, 20, 22},
    OpInfo{"gemm_strided", OperationFamily::gemm, BatchMode::strided, 11, 5},
    OpInfo{"gemm_batched", OperationFamily::gemm, BatchMode::pointers, 5, 2},
    OpInfo{"gemm_grouped", OperationFamily::gemm, BatchMode::grouped, 4, 2},
    OpInfo{"gemv", OperationFamily::gemv, BatchMode::none, 7, 15},
    OpInfo{"gemv_strided", OperationFamily::gemv, BatchMode::strided, 3, 3},
    OpInfo{"gemv_batched", OperationFamily::gemv, BatchMode::pointers, 3, 1},
    OpInfo{"lt", OperationFamily::lt, BatchMode::strided, 47, 0},
};
inline constexpr std::size_t kOpCount = kOps.size();

constexpr const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }
constexpr std::string_view to_string(Op op) { return info(op).name; }
constexpr std::string_view get_family(Op op) { return kFamilyNames[static_cast<std::size_t>(info(op).family)]; }
constexpr bool is_gemv(Op op) { return info(op).family == OperationFamily::gemv; }
constexpr bool is_classic_gemm(Op op) { return info(op).family == OperationFamily::gemm; }
constexpr bool takes_batch(Op op) { return info(op).batching != BatchMode::none; }
constexpr bool is_strided(Op op) { return info(op).batching == BatchMode::strided; }
constexpr bool is_grouped(Op op) { return info(op).batching == BatchMode::grouped; }

}  // namespace gemmfuzz
