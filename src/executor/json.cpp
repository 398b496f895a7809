#include "executor/json.h"

namespace gemmfuzz {

void to_json(Json& json, const VerdictKind& kind) { json = to_string(kind); }
void from_json(const Json& json, VerdictKind& kind) { kind = parse_kind(json.get<std::string>()); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FatalCause, name, access, code_address, is_starved)
GEMMFUZZ_JSON(Verdict, kind, status, call, operand, detail, expected, actual, picture, is_vacuous, max_error_ratio,
              kernels, algorithm, seconds, cause, is_inexpressible)
GEMMFUZZ_JSON(TimingResult, samples, host_seconds, error_message)

void to_json(Json& json, const TargetInfo& target_info) {
  json = {{"target", target_info.target},
          {"library", target_info.library},
          {"version", target_info.version},
          {"toolkit", target_info.toolkit},
          {"device", target_info.device},
          {"driver", target_info.driver},
          {"compute_capability", target_info.compute_capability},
          {"sm_count", target_info.sm_count},
          {"returns_statuses", target_info.returns_statuses},
          {"is_blas_only", target_info.is_blas_only},
          {"names_kernels", target_info.has_kernel_tracing},
          {"free_memory", target_info.free_memory},
          {"environment", target_info.environment},
          {"implementation", target_info.implementation},
          {"default_library", target_info.is_default_library}};
}

void from_json(const Json& json, TargetInfo& target_info) {
  target_info = {json.at("target"),
                 json.at("library"),
                 json.at("version"),
                 json.at("toolkit"),
                 json.at("device"),
                 json.at("driver"),
                 json.at("compute_capability"),
                 json.at("sm_count"),
                 json.at("returns_statuses"),
                 json.at("is_blas_only"),
                 json.at("names_kernels"),
                 json.at("free_memory"),
                 json.at("environment"),
                 json.value("implementation", ""),
                 json.value("default_library", true)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TargetConfig, name, library, device, thread_count, fault_specs, has_kernel_tracing)
GEMMFUZZ_JSON(WorkerConfig, target, memory, timeout, host_memory, is_dense)

}  // namespace gemmfuzz
