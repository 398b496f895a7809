#include "backends/cublas/cublas_context.h"

#include <mutex>
#include <shared_mutex>

#include "backends/cublas/cublas_handle.h"
#include "backends/cublas/cuda_check.h"
#include "backends/cublas/device_verifier.h"
#include "backends/cublas/kernel_tracing.h"
#include "backends/cublas/lt_algorithms.h"
#include "oracle/reduced_problem.h"
#include "support/errors.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

template <typename Handle>
using UniqueCudaHandle = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// Shared by captures. Destroying a handle waits for the whole device, which would invalidate them.
std::shared_mutex capture_mutex;

UniqueCudaHandle<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

UniqueCudaHandle<cudaEvent_t> make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, flags));
  return {event, cudaEventDestroy};
}

UniqueLtHandle<cublasLtHandle_t> make_lt_handle(const CublasApi& libraries) {
  cublasLtHandle_t handle = nullptr;
  if (libraries.lt_create(&handle) != CUBLAS_STATUS_SUCCESS) throw EnvironmentError("cublasLtCreate failed");
  return {handle, libraries.lt_destroy};
}

class CublasContext final : public ExecutionContext {
 public:
  CublasContext(const CublasApi& libraries, VirtualMemory& pages)
      : libraries_(&libraries),
        handle_(std::make_unique<CublasHandle>(libraries)),
        lt_(make_lt_handle(libraries)),
        workspace_(pages, kMaxWorkspaceBytes) {
    check_cuda(cudaMemsetAsync(workspace_.begin(), 0, kMaxWorkspaceBytes, main_.get()));
  }

  void set_launch_filter(const LaunchFilter& launch_filter) override { launch_filter_ = launch_filter; }
  void recreate_handle() override {
    const std::scoped_lock no_captures(capture_mutex);
    handle_ = std::make_unique<CublasHandle>(*libraries_);
  }
  void fill(const RegionTable& table) override { verifier_.fill(table); }
  void enqueue_verification() override { verifier_.enqueue_verification(); }
  std::vector<VerificationResult> verify(const RegionTable& /*table*/) override { return verifier_.verify(); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, main_.get()));
    check_cuda(cudaStreamSynchronize(main_.get()));
  }

  CallResult issue(const Call& call, const OperandPointers& pointers) override {
    if (call.layout == MemoryOrder::row)
      return CallResult::reject_inexpressible("layout=row is CBLAS's; in cuBLAS, only lt has a row order");
    const LaunchResources resources{call.side_stream ? secondary_.get() : main_.get(), get_workspace(call)};
    if (call.dirty && !resources.workspace.empty())
      check_cuda(cudaMemsetAsync(resources.workspace.data(), 0xFF, resources.workspace.size(), main_.get()));
    if (call.side_stream) order_streams(main_.get(), secondary_.get());
    CallResult result = call.graph ? multiply_in_graph(call, pointers, resources) : multiply(call, pointers, resources);
    if (call.side_stream) order_streams(secondary_.get(), main_.get());
    return result;
  }

  PreparedLaunch prepare(const Call& call, const OperandPointers& pointers) override {
    CallResult unused;
    return prepare(call, pointers, {main_.get(), get_workspace(call)}, unused);
  }

  double time(const std::function<void()>& work) override {
    pause_kernel_tracing(true);
    check_cuda(cudaEventRecord(start_.get(), main_.get()));
    work();
    check_cuda(cudaEventRecord(stop_.get(), main_.get()));
    check_cuda(cudaEventSynchronize(stop_.get()));
    pause_kernel_tracing(false);
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return 1e-3 * milliseconds;
  }

  void idle(double seconds) override { check_cuda(launch_idle(seconds, main_.get())); }

 private:
  /// The workspace ends as close to the guard page as its alignment allows.
  [[nodiscard]] std::span<std::byte> get_workspace(const Call& call) const {
    if (call.null_workspace) return {};
    const std::int64_t bytes = workspace_bytes(call);
    return {workspace_.end() - round_up(bytes, kDefaultAlignment), static_cast<std::size_t>(bytes)};
  }

  void order_streams(cudaStream_t earlier, cudaStream_t later) {
    check_cuda(cudaEventRecord(event_.get(), earlier));
    check_cuda(cudaStreamWaitEvent(later, event_.get()));
  }

  CallResult multiply(const Call& call, const OperandPointers& pointers, const LaunchResources& resources) {
    CallResult result;
    try {
      const KernelTraceScope recording(result.kernels);
      result.status = prepare(call, pointers, resources, result)(pointers);
    } catch (const StatusError& error) {
      result.status = error.status;
    } catch (const MissingSymbolError& error) {
      return CallResult::absent(error.what);
    }
    return result;
  }

  PreparedLaunch prepare(const Call& call, const OperandPointers& pointers, const LaunchResources& resources,
                         CallResult& result) {
    if (call.op != Op::lt) return handle_->prepare(call, resources);
    const auto descriptors = std::make_shared<const LtDescriptors>(*libraries_, call, pointers);
    const LtAlgorithmSelector algorithms(*libraries_, lt_.get(), call, *descriptors, resources.workspace.size());
    std::optional<cublasLtMatmulAlgo_t> algorithm;
    if (call.algo_id != kNoAlgoId) {
      algorithm = algorithms.build_explicit();
    } else if (call.tweak != 0) {
      algorithm = algorithms.build_random();
    } else if (call.heuristic != kImplicitHeuristic) {
      algorithm = algorithms.select_heuristic();
      result.is_heuristic_algorithm = true;
    }
    if (algorithm) result.algorithm = algorithms.describe(*algorithm);
    result.was_suppressed = algorithm && launch_filter_ && launch_filter_(call, result.algorithm);
    if (result.was_suppressed) throw StatusError{Status::not_supported};
    return [this, call, descriptors, algorithm, resources](const OperandPointers& operands) {
      const PointerArguments pointer_arguments(call, operands);
      return static_cast<Status>(libraries_->matmul(
          lt_.get(), descriptors->operation.get(), pointer_arguments.alpha, pointer_arguments.a, descriptors->a.get(),
          pointer_arguments.b, descriptors->b.get(), pointer_arguments.beta, pointer_arguments.c, descriptors->c.get(),
          pointer_arguments.d, descriptors->d, algorithm ? &*algorithm : nullptr, resources.workspace.data(),
          resources.workspace.size(), resources.stream));
    };
  }

  CallResult multiply_in_graph(const Call& call, const OperandPointers& pointers, const LaunchResources& resources) {
    const std::shared_lock capturing(capture_mutex);
    check_cuda(cudaStreamBeginCapture(resources.stream, cudaStreamCaptureModeRelaxed));
    CallResult result = multiply(call, pointers, resources);
    cudaGraph_t captured = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(resources.stream, &captured);
    const UniqueCudaHandle<cudaGraph_t> graph(captured, cudaGraphDestroy);
    if (ended == cudaErrorStreamCaptureInvalidated && result.status == Status::success)
      result.status = Status::execution_failed;
    if (result.status != Status::success) return result;
    check_cuda(ended);
    cudaGraphExec_t instantiated = nullptr;
    check_cuda(cudaGraphInstantiateWithFlags(&instantiated, captured, 0));
    const UniqueCudaHandle<cudaGraphExec_t> executable(instantiated, cudaGraphExecDestroy);
    for (int launch = 0; launch < graph_launches(call); ++launch)
      check_cuda(cudaGraphLaunch(instantiated, resources.stream));
    return result;
  }

  const CublasApi* libraries_;
  UniqueCudaHandle<cudaStream_t> main_ = make_stream();
  UniqueCudaHandle<cudaStream_t> secondary_ = make_stream();
  UniqueCudaHandle<cudaEvent_t> event_ = make_event(cudaEventDisableTiming);
  UniqueCudaHandle<cudaEvent_t> start_ = make_event(cudaEventDefault);
  UniqueCudaHandle<cudaEvent_t> stop_ = make_event(cudaEventDefault);
  std::unique_ptr<CublasHandle> handle_;
  UniqueLtHandle<cublasLtHandle_t> lt_;
  LaunchFilter launch_filter_;
  GuardedBuffer workspace_;
  DeviceVerifier verifier_{main_.get()};
};

}  // namespace

std::unique_ptr<ExecutionContext> create_cublas_context(const CublasApi& libraries, VirtualMemory& pages) {
  return std::make_unique<CublasContext>(libraries, pages);
}

}  // namespace gemmfuzz
