#include "bench/self/dense_baseline.h"

#include <cmath>
#include <random>

#include "model/cblas_interface.h"
#include "support/clock.h"
#include "support/integer_math.h"
#include "support/shared_library.h"
#include "target/scalar_storage.h"

namespace gemmfuzz {
namespace {

constexpr std::array kOperands = {OperandRole::a, OperandRole::b, OperandRole::d};

bool is_basic_gemm(const Call& call) {
  const ProblemSize size = get_problem_size(call);
  return size.has_output() && size.depth > 0 && call.in_place && !is_complex(call.type) && get_size(call.type) > 1 &&
         !uses_pointer_arrays(call) && call.scalars == PointerMode::host && call.epilogue == Epilogue::none &&
         !has_overlapping_input(call) && !has_aliased_inputs(call);
}

/// Calls `visit(index in a dense column-major copy, element)`.
template <typename Visit>
void for_each_element(const OperandLayout& layout, std::span<std::byte> memory, Visit visit) {
  std::size_t index = 0;
  for (std::int64_t batch_index = 0; batch_index < layout.sizes[2]; ++batch_index) {
    for (std::int64_t column = 0; column < layout.sizes[1]; ++column) {
      for (std::int64_t row = 0; row < layout.sizes[0]; ++row)
        visit(index++, memory.data() + layout.get_offset(row, column, batch_index) * get_size(layout.type));
    }
  }
}

class DenseBaseline {
 public:
  DenseBaseline(WorkerRuntime& worker, std::int64_t max_bytes) : context_(worker.target->create_context()) {
    const SharedLibrary openblas(std::array<std::string, 1>{kDefaultCblasLibrary},
                                 "Install OpenBLAS (apt-get install libopenblas0)");
    openblas.require<void(int)>("openblas_set_num_threads")(worker.setup.target.thread_count);
    dgemm_ = openblas.find("cblas_dgemm");
    VirtualMemory& pages = worker.target->pages();
    for (auto& block : blocks_)
      block = std::make_unique<GuardedBuffer>(pages, round_up(max_bytes + kMiB, pages.granule()));
  }

  /// Returns whether the result is within tolerance of the reference, or the library returns an error status.
  bool check_call(const Call& call) {
    OperandPointers pointers;
    std::array<std::vector<double>, kOperands.size()> dense;
    for (std::size_t index = 0; index < kOperands.size(); ++index) {
      dense[index] = generate_operand(get_layout(call, kOperands[index]));
      pointers[kOperands[index]] = blocks_[index]->begin();
      context_->copy(blocks_[index]->begin(), memory_.data(), memory_.size());
    }
    if (context_->issue(call, pointers).status != Status::success) return true;
    context_->copy(memory_.data(), pointers[OperandRole::d], memory_.size());
    std::vector<double>& expected = dense.back();
    multiply(call, dense[0], dense[1], expected);

    // The tolerance is wide enough for bf16, as in typical dense testers.
    const double tolerance =
        0.1 * (std::abs(call.alpha) * std::sqrt(get_problem_size(call).depth) + std::abs(call.beta));
    bool is_within_tolerance = true;
    for_each_element(get_layout(call, OperandRole::d), memory_, [&](std::size_t index, const std::byte* element) {
      is_within_tolerance &= std::abs(load(element, call.out).real() - expected[index]) <= tolerance;
    });
    return is_within_tolerance;
  }

 private:
  /// Leaves the operand in `memory_`, and returns its dense copy.
  std::vector<double> generate_operand(const OperandLayout& layout) {
    memory_.resize(static_cast<std::size_t>(layout.bytes()));
    std::uniform_real_distribution<double> uniform(-1, 1);
    for_each_element(layout, memory_,
                     [&](std::size_t, std::byte* element) { store(element, layout.type, uniform(random_)); });
    // Read back, since the elements of a broadcast operand share their memory.
    std::vector<double> dense(static_cast<std::size_t>(layout.sizes[0] * layout.sizes[1] * layout.sizes[2]));
    for_each_element(layout, memory_, [&](std::size_t index, const std::byte* element) {
      dense[index] = load(element, layout.type).real();
    });
    return dense;
  }

  void multiply(const Call& call, std::span<const double> a, std::span<const double> b, std::span<double> c) const {
    constexpr int kNoTranspose = get_cblas_code(Transpose::n);
    const auto [rows, columns, depth, batch] = get_problem_size(call);
    const auto m = static_cast<int>(rows);
    const auto k = static_cast<int>(depth);
    for (std::int64_t batch_index = 0; batch_index < batch; ++batch_index) {
      call_symbol<void>(dgemm_, get_cblas_code(MemoryOrder::column), kNoTranspose, kNoTranspose, m,
                        static_cast<int>(columns), k, call.alpha, a.data() + batch_index * rows * depth, m,
                        b.data() + batch_index * depth * columns, k, call.beta, c.data() + batch_index * rows * columns,
                        m);
    }
  }

  std::unique_ptr<ExecutionContext> context_;
  void* dgemm_ = nullptr;
  std::array<std::unique_ptr<GuardedBuffer>, kOperands.size()> blocks_;
  std::vector<std::byte> memory_;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

Throughput run_dense_baseline(WorkerRuntime& worker, std::span<const Call> calls, double seconds) {
  std::int64_t max_bytes = 0;
  for (const Call& call : calls) max_bytes = std::max(max_bytes, largest_operand_bytes(call));
  DenseBaseline tester(worker, max_bytes);
  Throughput throughput;
  const double start = now();
  for (const Call& call : calls) {
    if (!is_basic_gemm(call)) continue;
    throughput.mismatch_count += tester.check_call(call) ? 0 : 1;
    ++throughput.calls;
    throughput.multiply_add_count += count_multiply_adds(call);
    throughput.seconds = now() - start;
    if (throughput.seconds >= seconds) break;
  }
  return throughput;
}

}  // namespace gemmfuzz
