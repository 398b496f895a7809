#include "backends/cublas/kernel_tracing.h"

#include <algorithm>
#include <array>

#include <functional>

#include "support/errors.h"
#include "support/shared_library.h"
#include "target/library_search.h"

#ifdef GEMMFUZZ_HAS_CUPTI
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#endif

namespace gemmfuzz {
namespace {

thread_local std::vector<std::string>* recording = nullptr;
std::function<bool(bool)> set_tracing_enabled = [](bool) { return false; };

#ifdef GEMMFUZZ_HAS_CUPTI
void CUPTIAPI on_launch(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
  const auto* launch = static_cast<const CUpti_CallbackData*>(data);
  if (recording == nullptr || launch->callbackSite != CUPTI_API_ENTER || launch->symbolName == nullptr) return;
  if (std::ranges::find(*recording, launch->symbolName) == recording->end())
    recording->emplace_back(launch->symbolName);
}
#endif

}  // namespace

bool enable_kernel_tracing([[maybe_unused]] const std::filesystem::path& cublas_path) {
#ifdef GEMMFUZZ_HAS_CUPTI
  try {
    const SharedLibrary cupti(get_cupti_candidates(cublas_path), "");
    CUpti_SubscriberHandle subscriber = nullptr;
    if (cupti.require<decltype(cuptiSubscribe)>("cuptiSubscribe")(&subscriber, on_launch, nullptr) != CUPTI_SUCCESS)
      return false;
    auto* const enable = cupti.require<decltype(cuptiEnableCallback)>("cuptiEnableCallback");
    static constexpr std::array kLaunches = {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                             CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                             CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                             CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                             CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                             CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
    set_tracing_enabled = [enable, subscriber](bool is_on) {
      return std::ranges::all_of(kLaunches, [&](auto launch) {
        return enable(is_on ? 1 : 0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch) == CUPTI_SUCCESS;
      });
    };
    return set_tracing_enabled(true);
  } catch (const EnvironmentError&) {
    return false;
  }
#else
  return false;
#endif
}

void pause_kernel_tracing(bool is_paused) { set_tracing_enabled(!is_paused); }

KernelTraceScope::KernelTraceScope(std::vector<std::string>& names) { recording = &names; }
KernelTraceScope::~KernelTraceScope() { recording = nullptr; }

}  // namespace gemmfuzz
