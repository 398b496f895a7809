// The stride and alignment keys of each operand.
#pragma once

#include <array>

#include "model/keys.h"
#include "model/layout.h"

namespace gemmfuzz {

struct StrideKeys {
  OperandRole role;
  const Key& (*ld)();
  const Key& (*stride)();
};

inline constexpr std::array kStrideKeys = {
    StrideKeys{OperandRole::a, get_key<&Call::lda>, get_key<&Call::stride_a>},
    StrideKeys{OperandRole::b, get_key<&Call::ldb>, get_key<&Call::stride_b>},
    StrideKeys{OperandRole::c, get_key<&Call::ldc>, get_key<&Call::stride_c>},
    StrideKeys{OperandRole::d, get_key<&Call::ldd>, get_key<&Call::stride_d>},
    StrideKeys{OperandRole::aux, get_key<&Call::ld_aux>, get_key<&Call::stride_aux>},
};
inline constexpr std::span kMatrixStrideKeys = std::span(kStrideKeys).first<kMatrices.size()>();

struct AlignmentKey {
  OperandRole role;
  const Key& (*key)();
};

inline constexpr std::array kAlignmentKeys = {
    AlignmentKey{OperandRole::a, get_key<&Call::align_a>},
    AlignmentKey{OperandRole::b, get_key<&Call::align_b>},
    AlignmentKey{OperandRole::c, get_key<&Call::align_c>},
    AlignmentKey{OperandRole::d, get_key<&Call::align_d>},
    AlignmentKey{OperandRole::bias, get_key<&Call::align_bias>},
    AlignmentKey{OperandRole::aux, get_key<&Call::align_aux>},
    AlignmentKey{OperandRole::scale_a, get_key<&Call::align_scale>},
};

}  // namespace gemmfuzz
