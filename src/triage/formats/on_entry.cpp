// Parses the BLAS "On entry to" error, whose parameter number does not count the cuBLAS handle.

#include <fmt/format.h>

#include <map>

#include "log_formats.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

std::string_view get_parameter_names(std::string_view routine) {
  if (routine.contains("GEMV")) {
    return routine.contains("STRIDED") ? "trans m n alpha A lda strideA x incx stridex beta y incy stridey batch"
                                       : "trans m n alpha A lda x incx beta y incy batch";
  }
  if (routine.ends_with("EX")) {
    return routine.contains("STRIDED") ? "" : "transa transb m n k alpha A Atype lda B Btype ldb beta C Ctype ldc";
  }
  // The strided forms count their strides in some releases and not in others.
  return routine.contains("STRIDED") ? "transa transb m n k alpha A lda"
                                     : "transa transb m n k alpha A lda B ldb beta C ldc batch";
}

std::string_view describe_parameter_rule(std::string_view argument, bool is_vector) {
  if (argument.starts_with("trans")) return "must be N, T or C";
  if (argument == "lda")
    return is_vector ? "must be at least 1 and m"
                     : "must be at least 1 and the rows of A: m if transa is N, and otherwise k";
  if (argument == "ldb") return "must be at least 1 and the rows of B: k if transb is N, and otherwise n";
  if (argument == "ldc") return "must be at least 1 and m";
  if (argument.starts_with("inc")) return "must not be 0";
  if (argument.ends_with("type")) return "must be a type that the routine takes";
  return argument == "m" || argument == "n" || argument == "k" || argument == "batch" ? "must not be negative"
                                                                                      : "must be valid, and not null";
}

void read_on_entry(const LogRecord& record, ParsedLogBuilder& builder) {
  static const RE2 message_pattern(R"(^Onentryto(\w*?(?i:gem[mv])\w*?)parameter(?:number)?(\d{1,2})had)");
  std::string routine;
  std::size_t parameter_number = 0;
  if (!RE2::PartialMatch(record.piece(), message_pattern, &routine, &parameter_number)) return;
  builder.record_routine(routine);
  const std::string uppercase_routine = to_upper(routine);
  const std::vector<std::string_view> arguments = split(get_parameter_names(uppercase_routine), " ");
  std::string description = fmt::format("argument {} of {} is illegal", parameter_number, routine);
  if (parameter_number >= 1 && parameter_number <= arguments.size()) {
    const std::string_view name = arguments[parameter_number - 1];
    description = fmt::format("argument {} of {} is {}, which {}", parameter_number, routine, name,
                              describe_parameter_rule(name, uppercase_routine.contains("GEMV")));
  }
  builder.add_diagnostic(
      LogDiagnostic::Category::caller, description,
      "Correct that argument. A BLAS on the CPU prints the same sentence, so the call may not be cuBLAS's.");
}

}  // namespace

LogFormat on_entry_format() { return {"Onentryto", read_on_entry}; }

}  // namespace gemmfuzz
