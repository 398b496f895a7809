#include "backends/cublas/lt_algorithms.h"

#include <fmt/format.h>

#include "model/cublas_attributes.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

using ConfigAttribute = cublasLtMatmulAlgoConfigAttributes_t;

std::size_t get_size(ConfigAttribute attribute) {
  const auto* const found = std::ranges::find(kAlgorithmSettings, attribute, &AlgorithmSetting::id);
  return found != kAlgorithmSettings.end() ? found->bytes : sizeof(std::int32_t);
}

ConfigAttribute get_attribute_id(const AlgorithmSetting& setting) { return static_cast<ConfigAttribute>(setting.id); }

}  // namespace

std::vector<cublasLtMatmulHeuristicResult_t> LtAlgorithmSelector::candidates(int count, cublasStatus_t& status) const {
  cublasLtMatmulPreference_t created = nullptr;
  require_success(libraries_->create_preference(&created));
  const UniqueLtHandle<cublasLtMatmulPreference_t> preference(created, libraries_->destroy_preference);
  const auto set = [&](std::size_t attribute, auto value) {
    require_success(libraries_->set_preference(created, static_cast<cublasLtMatmulPreferenceAttributes_t>(attribute),
                                               &value, sizeof value));
  };
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{workspace_});
  set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, permitted_reductions(*call_));
  for (std::size_t index = 0; index < kMatrices.size(); ++index) {
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES + index,
        static_cast<std::uint32_t>(pointer_alignment(*call_, kMatrices[index])));
  }
  std::vector<cublasLtMatmulHeuristicResult_t> results(static_cast<std::size_t>(count));
  int found = 0;
  status =
      libraries_->get_heuristic(handle_, descriptors_->operation.get(), descriptors_->a.get(), descriptors_->b.get(),
                                descriptors_->c.get(), descriptors_->d, created, count, results.data(), &found);
  results.resize(status == CUBLAS_STATUS_SUCCESS ? static_cast<std::size_t>(found) : 0);
  std::erase_if(results, [](const auto& result) { return result.state != CUBLAS_STATUS_SUCCESS; });
  return results;
}

cublasLtMatmulAlgo_t LtAlgorithmSelector::select_heuristic() const {
  cublasStatus_t status{};
  const auto results = candidates(static_cast<int>(call_->heuristic) + 1, status);
  require_success(status);
  if (results.empty()) throw StatusError{Status::not_supported};
  return results[static_cast<std::size_t>(call_->heuristic) % results.size()].algo;
}

std::optional<cublasLtMatmulAlgo_t> LtAlgorithmSelector::initialize_algorithm(int id) const {
  cublasLtMatmulAlgo_t algorithm;
  const cublasStatus_t status = libraries_->init_algo(
      handle_, static_cast<cublasComputeType_t>(call_->compute), cuda_type(scale_type(*call_)), cuda_type(call_->type),
      cuda_type(call_->type_b), cuda_type(call_->type_c), cuda_type(call_->out), id, &algorithm);
  return status == CUBLAS_STATUS_SUCCESS ? std::optional(algorithm) : std::nullopt;
}

void LtAlgorithmSelector::configure(cublasLtMatmulAlgo_t& algorithm, ConfigAttribute attribute,
                                    std::int64_t value) const {
  libraries_->set_configuration(&algorithm, attribute, &value, get_size(attribute));
}

std::int64_t LtAlgorithmSelector::get_configured_value(const cublasLtMatmulAlgo_t& algorithm,
                                                       ConfigAttribute attribute) const {
  std::int32_t value = 0;
  std::size_t written = 0;
  libraries_->get_configuration(&algorithm, attribute, &value, get_size(attribute), &written);
  return value;
}

std::uint32_t LtAlgorithmSelector::capability(const cublasLtMatmulAlgo_t& algorithm, int attribute) const {
  std::uint32_t value = 0;
  std::size_t written = 0;
  libraries_->get_capability(&algorithm, static_cast<cublasLtMatmulAlgoCapAttributes_t>(attribute), &value,
                             sizeof value, &written);
  return value;
}

/// Runs cublasLtMatmulAlgoCheck, and checks the capabilities that it is not documented to check.
bool LtAlgorithmSelector::can_run(const cublasLtMatmulAlgo_t& algorithm) const {
  constexpr int kPointerArraySupport = 21;
  const Call& call = *call_;
  const auto has = [&](int attribute, int bits = -1) {
    return (capability(algorithm, attribute) & static_cast<std::uint32_t>(bits)) != 0;
  };
  if (!has(CUBLASLT_ALGO_CAP_POINTER_MODE_MASK, 1 << static_cast<int>(call.scalars)) ||
      (!call.in_place && !has(CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT)) ||
      (call.batch != 1 && !has(CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT)) ||
      (call.pointer_arrays && !has(kPointerArraySupport))) {
    return false;
  }
  const auto epilogue = static_cast<std::uint32_t>(call.epilogue);
  if (call.epilogue != Epilogue::none &&
      (capability(algorithm, CUBLASLT_ALGO_CAP_EPILOGUE_MASK) & epilogue) != epilogue)
    return false;
  for (std::size_t index = 0; index < kMatrices.size(); ++index) {
    if (matrix_alignment(call, kMatrices[index]) <
        capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES + static_cast<int>(index))) {
      return false;
    }
  }
  cublasLtMatmulHeuristicResult_t result{};
  return libraries_->check_algo(handle_, descriptors_->operation.get(), descriptors_->a.get(), descriptors_->b.get(),
                                descriptors_->c.get(), descriptors_->d, &algorithm, &result) == CUBLAS_STATUS_SUCCESS &&
         result.state == CUBLAS_STATUS_SUCCESS && result.workspaceSize <= workspace_;
}

cublasLtMatmulAlgo_t LtAlgorithmSelector::build_explicit() const {
  std::optional<cublasLtMatmulAlgo_t> algorithm = initialize_algorithm(static_cast<int>(call_->algo_id));
  if (!algorithm) throw StatusError{Status::not_supported};
  for (const AlgorithmSetting& setting : kAlgorithmSettings)
    configure(*algorithm, get_attribute_id(setting), setting.key().get(*call_));
  if (!can_run(*algorithm)) throw StatusError{Status::not_supported};
  return *algorithm;
}

void LtAlgorithmSelector::randomize_attribute(cublasLtMatmulAlgo_t& algorithm, ConfigAttribute attribute,
                                              DeterministicRng& rng) const {
  const auto sample_listed_value = [&](cublasLtMatmulAlgoCapAttributes_t list) -> std::uint32_t {
    std::size_t bytes = 0;
    libraries_->get_capability(&algorithm, list, nullptr, 0, &bytes);
    std::vector<std::uint32_t> values(bytes / sizeof(std::uint32_t));
    if (values.empty()) return 0;
    libraries_->get_capability(&algorithm, list, values.data(), bytes, &bytes);
    return values[rng.uniform_below(values.size())];
  };
  const auto sample_up_to = [&](int limit) {
    return rng.uniform_below(std::int64_t{capability(algorithm, limit)} + 1);
  };
  constexpr int kClusterShapes = 18;
  switch (attribute) {
    case CUBLASLT_ALGO_CONFIG_TILE_ID:
      return configure(algorithm, attribute, sample_listed_value(CUBLASLT_ALGO_CAP_TILE_IDS));
    case CUBLASLT_ALGO_CONFIG_STAGES_ID:
      return configure(algorithm, attribute, sample_listed_value(CUBLASLT_ALGO_CAP_STAGES_IDS));
    case CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING:
      return configure(algorithm, attribute, sample_up_to(CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT));
    case CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION:
      return configure(algorithm, attribute, sample_up_to(CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX));
    case CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID:
      return configure(algorithm, attribute, rng.uniform_below(2) == 0 ? 0 : 2 + rng.uniform_below(kClusterShapes));
    case CUBLASLT_ALGO_CONFIG_SPLITK_NUM: {
      const std::uint32_t scheme = (1U << rng.uniform_below(3)) & permitted_reductions(*call_) &
                                   capability(algorithm, CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK);
      const bool splits = scheme != 0 && capability(algorithm, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT) != 0;
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, splits ? scheme : 0);
      return configure(algorithm, attribute, splits ? 2 + rng.uniform_below(1 << rng.uniform_below(7)) : 1);
    }
    default: return;
  }
}

cublasLtMatmulAlgo_t LtAlgorithmSelector::build_random() const {
  constexpr int kAttempts = 16;
  DeterministicRng rng(call_->tweak, DeterministicRng::Purpose::algorithm);
  cublasStatus_t status{};
  const auto heuristic_results = candidates(8, status);
  std::array<int, 128> ids{};
  int id_count = 0;
  libraries_->get_algo_ids(handle_, static_cast<cublasComputeType_t>(call_->compute), cuda_type(scale_type(*call_)),
                           cuda_type(call_->type), cuda_type(call_->type_b), cuda_type(call_->type_c),
                           cuda_type(call_->out), ids.size(), ids.data(), &id_count);
  for (int attempt = 0; attempt < kAttempts && id_count > 0; ++attempt) {
    // Most new configurations fail the check; most mutations of a heuristic candidate pass it.
    const bool is_new = heuristic_results.empty() || attempt % 4 != 3;
    auto algorithm = is_new ? initialize_algorithm(ids[static_cast<std::size_t>(rng.uniform_below(id_count))])
                            : heuristic_results[rng.uniform_below(heuristic_results.size())].algo;
    if (!algorithm) continue;
    for (const AlgorithmSetting& setting : kAlgorithmSettings) {
      const bool is_required =
          setting.id == CUBLASLT_ALGO_CONFIG_TILE_ID || setting.id == CUBLASLT_ALGO_CONFIG_STAGES_ID;
      if ((is_new && is_required) || rng.uniform_below(3) == 0)
        randomize_attribute(*algorithm, get_attribute_id(setting), rng);
    }
    if (can_run(*algorithm)) return *algorithm;
  }
  throw StatusError{Status::not_supported};
}

std::string LtAlgorithmSelector::describe(const cublasLtMatmulAlgo_t& algorithm) const {
  std::string text = fmt::format("algo_id={}", get_configured_value(algorithm, CUBLASLT_ALGO_CONFIG_ID));
  for (const AlgorithmSetting& setting : kAlgorithmSettings) {
    const std::int64_t value = get_configured_value(algorithm, get_attribute_id(setting));
    if (value != setting.key().get_default(*call_))
      fmt::format_to(std::back_inserter(text), " {}={}", setting.key().name, value);
  }
  return text;
}

}  // namespace gemmfuzz
