#pragma once

// The handle settings and descriptor attributes of a call. The cublas target applies these lists, and reproducers emit
// them as code. Attribute ids are numeric literals, so that a build with a toolkit older than an attribute can still
// test it.

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "model/keys.h"
#include "model/layout.h"

namespace gemmfuzz {

/// One setter of a cublasHandle_t. Every value is 0 in a new handle.
struct HandleSetting {
  const char* setter;
  std::string_view type;
  int value;
};
using HandleSettings = std::array<HandleSetting, 5>;
HandleSettings handle_settings(const Call& call);

struct Attribute {
  std::string_view name;  ///< The enumerator name without the prefix common to its list.
  int id;
  std::size_t bytes;
  std::int64_t value = 0;
  std::optional<OperandRole> pointer;  ///< If set, the value is this operand's address.
};

// These lists omit default values, as applications do and as older libraries require.
std::vector<Attribute> operation_attributes(const Call& call);
std::vector<Attribute> emulation_attributes(const Call& call);
std::vector<Attribute> matrix_attributes(const Call& call, OperandRole role);
inline constexpr int kEmulationDescriptorAttribute = 38;

/// Returns the row and column counts for the cuBLASLt matrix layout of `role`.
std::array<std::int64_t, 2> described_shape(const Call& call, OperandRole role);
/// Returns the mask of reduction schemes that `call` permits.
constexpr std::uint32_t permitted_reductions(const Call& call) {
  return call.reduce == ReductionPolicy::compute ? 2 : 7;
}
constexpr std::int64_t workspace_bytes(const Call& call) {
  return call.workspace == kDefaultWorkspace ? kMaxWorkspaceBytes : call.workspace;
}

struct AlgorithmSetting {
  std::string_view name;
  int id;
  std::size_t bytes;
  const Key& (*key)();
};
inline constexpr std::array kAlgorithmSettings = {
    AlgorithmSetting{"TILE_ID", 1, 4, get_key<&Call::tile>},
    AlgorithmSetting{"STAGES_ID", 6, 4, get_key<&Call::stages>},
    AlgorithmSetting{"SPLITK_NUM", 2, 4, get_key<&Call::splitk>},
    AlgorithmSetting{"REDUCTION_SCHEME", 3, 4, get_key<&Call::reduction>},
    AlgorithmSetting{"CTA_SWIZZLING", 4, 4, get_key<&Call::swizzle>},
    AlgorithmSetting{"CUSTOM_OPTION", 5, 4, get_key<&Call::custom>},
    AlgorithmSetting{"INNER_SHAPE_ID", 7, 2, get_key<&Call::inner_shape>},
    AlgorithmSetting{"CLUSTER_SHAPE_ID", 8, 2, get_key<&Call::cluster>},
};

}  // namespace gemmfuzz
