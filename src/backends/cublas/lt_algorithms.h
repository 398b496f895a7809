#pragma once

#include <optional>
#include <string>

#include "backends/cublas/lt_descriptors.h"
#include "oracle/deterministic_rng.h"

namespace gemmfuzz {

/// Selects an algorithm for one call. Each selection method throws StatusError if it finds none.
class LtAlgorithmSelector {
 public:
  LtAlgorithmSelector(const CublasApi& libraries, cublasLtHandle_t handle, const Call& call,
                      const LtDescriptors& descriptors, std::size_t workspace)
      : libraries_(&libraries), handle_(handle), call_(&call), descriptors_(&descriptors), workspace_(workspace) {}

  /// Returns the heuristic candidate at index `call.heuristic`, modulo the candidate count.
  [[nodiscard]] cublasLtMatmulAlgo_t select_heuristic() const;
  /// Returns the configuration that the call's keys specify.
  [[nodiscard]] cublasLtMatmulAlgo_t build_explicit() const;
  /// Returns a configuration sampled from the algorithms' capabilities, seeded by `call.tweak`.
  [[nodiscard]] cublasLtMatmulAlgo_t build_random() const;

  /// Returns the case-line keys that select `algorithm` explicitly.
  [[nodiscard]] std::string describe(const cublasLtMatmulAlgo_t& algorithm) const;

 private:
  [[nodiscard]] std::vector<cublasLtMatmulHeuristicResult_t> candidates(int count, cublasStatus_t& status) const;
  [[nodiscard]] std::optional<cublasLtMatmulAlgo_t> initialize_algorithm(int id) const;
  [[nodiscard]] bool can_run(const cublasLtMatmulAlgo_t& algorithm) const;
  void randomize_attribute(cublasLtMatmulAlgo_t& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute,
                           DeterministicRng& rng) const;
  void configure(cublasLtMatmulAlgo_t& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute,
                 std::int64_t value) const;
  [[nodiscard]] std::int64_t get_configured_value(const cublasLtMatmulAlgo_t& algorithm,
                                                  cublasLtMatmulAlgoConfigAttributes_t attribute) const;
  [[nodiscard]] std::uint32_t capability(const cublasLtMatmulAlgo_t& algorithm, int attribute) const;

  const CublasApi* libraries_;
  cublasLtHandle_t handle_;
  const Call* call_;
  const LtDescriptors* descriptors_;
  std::size_t workspace_;
};

}  // namespace gemmfuzz
