#include "backends/cublas/cublas_handle.h"

#include "backends/cublas/cublas_routines.h"
#include "model/routine_name.h"
#include "support/errors.h"

namespace gemmfuzz {

CublasHandle::CublasHandle(const CublasApi& libraries) : libraries_(&libraries) {
  if (const cublasStatus_t status = libraries.create(&handle_); status != CUBLAS_STATUS_SUCCESS) {
    throw EnvironmentError("cublasCreate gave " + to_string(static_cast<Status>(status)) +
                           ": the GPU is out of memory, or this library does not suit the driver");
  }
}

CublasHandle::~CublasHandle() { libraries_->destroy(handle_); }

void CublasHandle::set_modes(const Call& call, const LaunchResources& resources) {
  // Setting the stream is also the only way to restore the handle's default workspace.
  if (default_workspace_stream_ != resources.stream) require_success(libraries_->set_stream(handle_, resources.stream));
  default_workspace_stream_ = resources.stream;
  if (call.workspace != kDefaultWorkspace) {
    default_workspace_stream_.reset();
    require_success(libraries_->set_workspace(handle_, resources.workspace.data(), resources.workspace.size()));
  }
  require_success(libraries_->set_pointer_mode(handle_, static_cast<cublasPointerMode_t>(call.scalars)));
  // Older libraries lack some setters, so each is called only to change something.
  const HandleSettings desired = handle_settings(call);
  for (std::size_t index = 0; index < desired.size(); ++index) {
    if (settings_[index].value == desired[index].value) continue;
    void* const setter = require_function(libraries_->classic, desired[index].setter);
    require_success(call_symbol<cublasStatus_t>(setter, handle_, desired[index].value));
    settings_[index] = desired[index];
  }
}

PreparedLaunch CublasHandle::prepare(const Call& call, const LaunchResources& resources) {
  return [this, call, resources,
          routine = require_function(libraries_->classic, routine_name(call))](const OperandPointers& pointers) {
    set_modes(call, resources);
    return call_routine(routine, handle_, call, PointerArguments(call, pointers));
  };
}

}  // namespace gemmfuzz
