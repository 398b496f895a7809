#include "model/emulation.h"

#include "model/precision_model.h"
#include "model/problem_size.h"
#include "support/version.h"

namespace gemmfuzz {
namespace {

/// Bounds the workspace of one batch element by the sum of the buffers that the cuBLAS documentation lists under
/// "Fixed-Point Workspace Requirements".
double bound_element_workspace(const Call& call) {
  constexpr std::int64_t kDynamicMantissaBits = 79;
  const auto pad = [](std::int64_t size, std::int64_t unit) { return static_cast<double>(round_up(size, unit)); };
  const ProblemSize size = get_problem_size(call);
  const double m = pad(size.rows, 1024);
  const double n = pad(size.columns, 1024);
  const double k = pad(size.depth, 128);
  const double component_count = info(call.type).components;
  const double slice_count = pad(std::max(call.mantissa_bits, kDynamicMantissaBits) + 1, 8) / 8;
  const double inputs = (m + n) * (k * slice_count + 4) * component_count;
  const double accumulators = 8 * pad(size.rows, 1) * pad(size.columns, 1) * component_count * component_count;
  return inputs + accumulators;
}

}  // namespace

std::int64_t get_emulation_workspace_limit(std::int64_t free_bytes) {
  return std::min(kMaxEmulationWorkspaceBytes,
                  static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(free_bytes / 10))));
}

std::int64_t bound_unlimited_emulation_bytes(const Call& call, const TargetInfo& target_info) {
  constexpr double kSafetyFactor = 1.25;
  constexpr std::int64_t kConstantBytes = 128 * kMiB;
  if (!target_info.is_gpu() || get_format(call.type).bytes != 8 ||
      !get_precision_model(call, target_info).is_emulated || !is_version_at_least(target_info.version, {13, 8}))
    return 0;
  double bytes = 0;
  for (std::int64_t group = 0; group < call.groups; ++group) {
    const Call part = get_group(call, group);
    bytes += kSafetyFactor * static_cast<double>(part.batch) * bound_element_workspace(part);
  }
  return kConstantBytes + static_cast<std::int64_t>(std::min(bytes, static_cast<double>(kSaturationLimit)));
}

}  // namespace gemmfuzz
