// Parses a cuBLAS status, as a name or a description, and the routine next to it. PyTorch, TensorFlow, ONNX Runtime
// and llama.cpp print these.

#include "log_formats.h"

namespace gemmfuzz {
namespace {

struct StatusPattern {
  std::string_view name, message;
  Status status;
};

constexpr std::array kStatusPatterns = {
    StatusPattern{"NOT_INITIALIZED", "librarywasnotinitialized", Status::not_initialized},
    StatusPattern{"ALLOC_FAILED", "resourceallocationfailed", Status::alloc_failed},
    StatusPattern{"INVALID_VALUE", "unsupportedvalueorparameter", Status::invalid_value},
    StatusPattern{"INVALID_VALUE", "invalidnumericvalue", Status::invalid_value},
    StatusPattern{"ARCH_MISMATCH", "featureabsentfromthedevice", Status::arch_mismatch},
    StatusPattern{"MAPPING_ERROR", "accesstoGPUmemoryspacefailed", Status::mapping_error},
    StatusPattern{"EXECUTION_FAILED", "GPUprogramfailedtoexecute", Status::execution_failed},
    StatusPattern{"EXECUTION_FAILED", "functionfailedtolaunchontheGPU", Status::execution_failed},
    StatusPattern{"INTERNAL_ERROR", "internaloperationfailed", Status::internal_error},
    StatusPattern{"NOT_SUPPORTED", "requestedfunctionalityisnotsupported", Status::not_supported},
};

void read_status(const LogRecord& full_record, ParsedLogBuilder& builder) {
  static const RE2 routine(R"((cublas(?:Create|Lt[A-Z]\w*|[A-Z]+gem[mv]\w*|Gemm\w*))\()");
  static const RE2 handle_error("failedtocreatecublashandle:$");
  constexpr std::size_t kMaxMessageLength = 400;
  const LogRecord record{full_record.before, full_record.text.substr(0, kMaxMessageLength)};
  const std::string routine_name = record.find(routine);
  if (routine_name == "cublasCreate" || RE2::PartialMatch(to_string_piece(record.before), handle_error)) {
    builder.add_diagnostic(
        LogDiagnostic::Category::environment, "the handle could not be created, so no product ran",
        "Look for an earlier error, and for what else holds the GPU's memory; then run `gemmfuzz doctor` on "
        "that machine.");
  }
  if (record.before.ends_with("failedtosetnewcublasmathmode:")) {
    builder.add_diagnostic(
        LogDiagnostic::Category::failure, "setting the math mode failed, so no product ran",
        "Run `gemmfuzz doctor` on that machine: it tries each math mode, and shows which libraries load.");
    builder.record_routine("cublasSetMathMode");
  }
  if (record.text.starts_with("Resultsmismatch")) {
    return builder.add_diagnostic(
        LogDiagnostic::Category::failure,
        "XLA's autotuner saw two algorithms disagree, which does not say that cuBLAS is the wrong one");
  }
  if (!routine_name.empty()) builder.record_routine(routine_name);
  for (const StatusPattern& status_pattern : kStatusPatterns) {
    if (record.text.starts_with(status_pattern.message) ||
        record.get_token_after("CUBLAS_STATUS_").starts_with(status_pattern.name))
      return builder.record_status(status_pattern.status);
  }
}

}  // namespace

LogFormat status_format() {
  return {"CUBLAS_STATUS_|Resultsmismatchbetweendifferent|" + join_patterns(kStatusPatterns, &StatusPattern::message),
          read_status};
}

}  // namespace gemmfuzz
