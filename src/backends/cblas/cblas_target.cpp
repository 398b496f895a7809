#include "backends/cblas/cblas_target.h"

#include <fmt/format.h>

#include <cctype>
#include <cstdlib>

#include "backends/cblas/thread_control.h"
#include "model/routine_name.h"
#include "model/rules.h"
#include "support/errors.h"

#include "backends/host/host_target.h"
#include "model/cblas_interface.h"
#include "support/shared_library.h"
#include "support/strings.h"
#include "target/scalar_storage.h"

namespace gemmfuzz {
namespace {

template <typename Scalar>
void multiply(void* routine, const Call& call, const OperandPointers& matrices, Scalar alpha, Scalar beta) {
  const auto i32 = [](std::int64_t size) { return static_cast<int>(size); };
  if (is_gemv(call.op)) {
    call_symbol<void>(routine, get_cblas_code(call.layout), get_cblas_code(call.transa), i32(call.m), i32(call.n),
                      alpha, matrices[OperandRole::a], i32(call.lda), matrices[OperandRole::b], i32(call.incx), beta,
                      matrices[OperandRole::d], i32(call.incy));
  } else {
    call_symbol<void>(routine, get_cblas_code(call.layout), get_cblas_code(call.transa), get_cblas_code(call.transb),
                      i32(call.m), i32(call.n), i32(call.k), alpha, matrices[OperandRole::a], i32(call.lda),
                      matrices[OperandRole::b], i32(call.ldb), beta, matrices[OperandRole::d], i32(call.ldc));
  }
}

CallResult issue(const SharedLibrary& library, const Call& call, const OperandPointers& pointers) {
  if (const std::string_view reason = find_cblas_incompatibility(call); !reason.empty())
    return CallResult::reject_inexpressible(reason);
  void* const routine = library.find(cblas_name(call).c_str());
  if (routine == nullptr) return CallResult::absent("the library has no " + cblas_name(call));
  for_each_batch_element(
      call, pointers, [&](const Call& group_call, std::int64_t /*matrices*/, const OperandPointers& matrices) {
        if (group_call.type == DataType::f32) {
          multiply(routine, group_call, matrices, static_cast<float>(group_call.alpha),
                   static_cast<float>(group_call.beta));
        } else if (group_call.type == DataType::f64) {
          multiply(routine, group_call, matrices, group_call.alpha, group_call.beta);
        } else {
          const ScalarStorage alpha = make_scalar(group_call.type, {group_call.alpha, group_call.alpha_im});
          const ScalarStorage beta = make_scalar(group_call.type, {group_call.beta, group_call.beta_im});
          multiply(routine, group_call, matrices, &alpha, &beta);
        }
      });
  return {};
}

/// Returns whether `library` has only the ILP64 interface, whose integers are 64 bits wide.
bool has_64_bit_integers(const SharedLibrary& library) {
  const auto exports = [&](const char* name) { return library.find(name) != nullptr; };
  if (!exports("cblas_sgemm") && !exports("cblas_dgemm")) {
    return std::ranges::any_of(std::array{"cblas_dgemm64_", "cblas_dgemm_64", "scipy_cblas_dgemm64_"}, exports);
  }
  if (!exports("cblas_ddot")) return false;
  // A 32-bit interface reads this length as 1. A 64-bit interface reads a negative length, and returns 0.
  constexpr std::int64_t kLength = 1 - (std::int64_t{1} << 32);
  const double one = 1;
  return call_symbol<double>(library.find("cblas_ddot"), kLength, &one, std::int64_t{1}, &one, std::int64_t{1}) == 0;
}

}  // namespace

std::unique_ptr<Target> open_cblas(const std::string& path) {
  const SharedLibrary library(std::array<std::string, 1>{path.empty() ? kDefaultCblasLibrary : path},
                              "Install OpenBLAS (apt-get install libopenblas0) or name a CBLAS with --library PATH");
  if (has_64_bit_integers(library)) {
    throw EnvironmentError(
        library.path().string() +
        " takes 64-bit integers (ILP64), which the cblas target does not support; use its 32-bit (LP64) build");
  }
  if (library.find("cblas_dgemm") == nullptr) (void)library.require<void()>("cblas_sgemm");

  TargetInfo target_info;
  target_info.target = "cblas";
  target_info.library = library.path();
  target_info.is_default_library = path.empty();
  target_info.returns_statuses = false;
  target_info.is_blas_only = true;
  if (auto* const describe = library.find_as<const char*()>("openblas_get_config")) {
    const std::string configuration = describe();
    target_info.implementation = "OpenBLAS";

    const std::vector<std::string_view> tokens = split(configuration, " ");
    if (tokens.size() > 1) target_info.version = tokens[1];
    target_info.driver = configuration;
  } else if (auto* const get_version = library.find_as<const char*()>("bli_info_get_version_str")) {
    target_info.implementation = "BLIS";
    target_info.version = get_version();
  } else if (library.find("MKL_Get_Version_String") != nullptr) {
    target_info.implementation = "MKL";
  } else if (library.find("ATL_buildinfo") != nullptr) {
    target_info.implementation = "ATLAS";
  } else if (library.find("RowMajorStrg") != nullptr) {
    target_info.implementation = "Netlib";
  }
  for (const char* name :
       {"OPENBLAS_CORETYPE", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"}) {
    if (const char* value = std::getenv(name)) target_info.environment[name] = value;
  }
  return open_host_target(target_info, [library, threads = std::make_shared<ThreadControl>(library)](
                                           const Call& call, const OperandPointers& pointers) {
    CallResult result;
    threads->run_with_threads(call.thread_count, [&] { result = issue(library, call, pointers); });
    return result;
  });
}

}  // namespace gemmfuzz
