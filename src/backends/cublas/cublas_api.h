#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include <string>

#include "model/status.h"
#include "support/shared_library.h"

namespace gemmfuzz {

/// libcublas and the libcublasLt beside it. Functions that older releases lack are looked up where they are used.
struct CublasApi {
  SharedLibrary lt;
  SharedLibrary classic;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define FUNCTION(library, member, name) decltype(name)* member = (library).require<decltype(name)>(#name)
  FUNCTION(classic, create, cublasCreate_v2);
  FUNCTION(classic, destroy, cublasDestroy_v2);
  FUNCTION(classic, get_property, cublasGetProperty);

  FUNCTION(classic, set_stream, cublasSetStream_v2);
  FUNCTION(classic, set_workspace, cublasSetWorkspace_v2);
  FUNCTION(classic, set_pointer_mode, cublasSetPointerMode_v2);
  FUNCTION(lt, lt_create, cublasLtCreate);
  FUNCTION(lt, lt_destroy, cublasLtDestroy);
  FUNCTION(lt, lt_get_property, cublasLtGetProperty);
  FUNCTION(lt, matmul, cublasLtMatmul);
  FUNCTION(lt, create_description, cublasLtMatmulDescCreate);
  FUNCTION(lt, destroy_description, cublasLtMatmulDescDestroy);
  FUNCTION(lt, set_description, cublasLtMatmulDescSetAttribute);
  FUNCTION(lt, create_layout, cublasLtMatrixLayoutCreate);
  FUNCTION(lt, destroy_layout, cublasLtMatrixLayoutDestroy);
  FUNCTION(lt, set_layout, cublasLtMatrixLayoutSetAttribute);
  FUNCTION(lt, create_preference, cublasLtMatmulPreferenceCreate);
  FUNCTION(lt, destroy_preference, cublasLtMatmulPreferenceDestroy);
  FUNCTION(lt, set_preference, cublasLtMatmulPreferenceSetAttribute);
  FUNCTION(lt, get_heuristic, cublasLtMatmulAlgoGetHeuristic);
  FUNCTION(lt, get_algo_ids, cublasLtMatmulAlgoGetIds);
  FUNCTION(lt, init_algo, cublasLtMatmulAlgoInit);
  FUNCTION(lt, check_algo, cublasLtMatmulAlgoCheck);
  FUNCTION(lt, get_capability, cublasLtMatmulAlgoCapGetAttribute);
  FUNCTION(lt, get_configuration, cublasLtMatmulAlgoConfigGetAttribute);
  FUNCTION(lt, set_configuration, cublasLtMatmulAlgoConfigSetAttribute);
#undef FUNCTION
};

/// Loads the libraries at `path`, the value of `--library`, which may be empty. Throws EnvironmentError.
CublasApi load_libraries(const std::string& path);

/// Returns the library version, such as "13.1.0".
std::string get_library_version(cublasStatus_t (*get_property)(libraryPropertyType, int*));

/// A setup step before the product returned an error. Its status becomes the status of the call.
struct StatusError {
  Status status;
};

/// The library is too old to export a required function.
struct MissingSymbolError {
  std::string what;
};

inline void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw StatusError{static_cast<Status>(status)};
}

/// Throws MissingSymbolError.
void* require_function(const SharedLibrary& library, const std::string& name);

}  // namespace gemmfuzz
