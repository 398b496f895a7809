#include "backends/naive/naive_target.h"

#include <cmath>
#include <numbers>

#include "backends/host/host_target.h"
#include "target/scalar_storage.h"

namespace gemmfuzz {
namespace {

using Complex = std::complex<double>;

Complex multiply_values(Complex left, Complex right, bool is_real) {
  if (is_real) return left.real() * right.real();
  return {left.real() * right.real() - left.imag() * right.imag(),
          left.real() * right.imag() + left.imag() * right.real()};
}

double gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * std::pow(x, 3))));
}

struct AbsMaxima {
  double result = 0, aux = 0;
};

/// Computes one batch element of one call.
class NaiveMatmul {
 public:
  NaiveMatmul(const Call& call, std::int64_t batch_index, const OperandPointers& pointers)
      : call_(call), batch_index_(batch_index), pointers_(pointers), is_real_(!is_complex(call.type)) {
    const bool swaps = is_gemv(call.op) && call.transa != Transpose::n;
    rows_ = swaps ? call.n : call.m;
    columns_ = is_gemv(call.op) ? 1 : call.n;
    k_ = is_gemv(call.op) ? call.m + call.n - rows_ : call.k;
  }

  void run(AbsMaxima& maxima) const {
    for (std::int64_t row = 0; row < rows_; ++row) {
      double row_sum = 0;
      for (std::int64_t column = 0; column < columns_; ++column) {
        const Complex before = before_activation(row, column);
        const Complex after = is_real_ ? activate(before.real(), row, column) : before;
        store(result_at(OperandRole::d, row, column), call_.out, static_cast<float>(call_.scale_d) * 1.0 * after);
        row_sum += after.real();
        maxima = {std::max(maxima.result, std::abs(after.real())), std::max(maxima.aux, std::abs(before.real()))};
      }
      if (sums_result_rows(call_.epilogue)) store(bias_at(row), bias_type(), row_sum);
    }
    if (sums_input(call_.epilogue)) sum_input();
  }

 private:
  [[nodiscard]] std::byte* at(OperandRole role, DataType type, std::int64_t index) const {
    return pointers_[role] + index * get_size(type);
  }

  static std::int64_t in_matrix(std::int64_t row, std::int64_t column, std::int64_t ld, MemoryOrder order) {
    return order == MemoryOrder::column ? row + column * ld : row * ld + column;
  }

  static std::int64_t in_vector(std::int64_t index, std::int64_t length, std::int64_t increment) {
    return increment > 0 ? index * increment : (index - length + 1) * increment;
  }

  [[nodiscard]] Complex input(OperandRole role, DataType type, Transpose op, std::int64_t ld, MemoryOrder order,
                              std::int64_t row, std::int64_t column) const {
    if (op != Transpose::n) std::swap(row, column);
    const Complex value = load(at(role, type, in_matrix(row, column, ld, order)), type);
    return op == Transpose::c ? std::conj(value) : value;
  }

  [[nodiscard]] Complex a(std::int64_t row, std::int64_t k) const {
    return input(OperandRole::a, call_.type, call_.transa, call_.lda, call_.order_a, row, k);
  }

  [[nodiscard]] Complex b(std::int64_t k, std::int64_t column) const {
    if (is_gemv(call_.op)) return load(at(OperandRole::b, call_.type_b, in_vector(k, k_, call_.incx)), call_.type_b);
    return input(OperandRole::b, call_.type_b, call_.transb, call_.ldb, call_.order_b, k, column);
  }

  [[nodiscard]] std::byte* result_at(OperandRole role, std::int64_t row, std::int64_t column) const {
    if (is_gemv(call_.op)) return at(role, call_.out, in_vector(row, rows_, call_.incy));
    const bool is_d = role == OperandRole::d && !call_.in_place;
    return at(role, is_d ? call_.out : call_.type_c,
              in_matrix(row, column, is_d ? call_.ldd : call_.ldc, call_.order_c));
  }

  [[nodiscard]] DataType bias_type() const {
    if (call_.type_bias != kDefaultBiasType) return static_cast<DataType>(call_.type_bias);
    if (!is_fp8(call_.type)) return call_.out;
    return call_.type_c == DataType::f16 ? DataType::f16 : DataType::bf16;
  }

  [[nodiscard]] std::byte* bias_at(std::int64_t index) const {
    return at(OperandRole::bias, bias_type(), index + batch_index_ * call_.stride_bias);
  }

  [[nodiscard]] double input_scale(OperandRole role, std::int64_t line, std::int64_t k) const {
    if (pointers_[role] == nullptr) return 1;
    const bool is_a = role == OperandRole::scale_a;
    std::int64_t index = call_.scaling == ScaleMode::tensor ? 0 : line;
    if (call_.scaling == (is_a ? ScaleMode::block_a : ScaleMode::block_b)) {
      index = k / 128 + line / 128 * ((k_ + 511) / 512 * 4);
    } else if (has_block_scales(call_.scaling)) {
      index += k / 128 * (is_a ? rows_ : columns_);
    }
    return load(at(role, DataType::f32, index), DataType::f32).real();
  }

  [[nodiscard]] Complex scalar(OperandRole role, Complex on_host, std::int64_t index) const {
    const DataType type = scale_type(call_);
    const ScalarStorage rounded = make_scalar(type, on_host);
    return pointers_[role] == nullptr ? load(&rounded, type)
                                      : load(at(role, type, has_alpha_vector(call_.scalars) ? index : 0), type);
  }

  [[nodiscard]] Complex before_activation(std::int64_t row, std::int64_t column) const {
    Complex sum = 0;
    for (std::int64_t k = 0; k < k_; ++k) {
      sum += input_scale(OperandRole::scale_a, row, k) * input_scale(OperandRole::scale_b, column, k) *
             multiply_values(a(row, k), b(k, column), is_real_);
    }
    sum = multiply_values(
        scalar(OperandRole::alpha, {call_.alpha, call_.alpha_im}, row + batch_index_ * call_.stride_alpha), sum,
        is_real_);
    const Complex beta =
        static_cast<float>(call_.scale_c) * 1.0 * scalar(OperandRole::beta, {call_.beta, call_.beta_im}, row);
    if (beta != 0.0) sum += multiply_values(beta, load(result_at(OperandRole::c, row, column), call_.type_c), is_real_);
    return adds_bias(call_.epilogue) ? sum + load(bias_at(row), bias_type()) : sum;
  }

  [[nodiscard]] double activate(double x, std::int64_t row, std::int64_t column) const {
    const Epilogue epilogue = call_.epilogue;
    const std::int64_t aux = row + column * call_.ld_aux + batch_index_ * call_.stride_aux;
    if (aux_is_mask(epilogue)) {
      std::byte& byte = pointers_[OperandRole::aux][aux / 8];
      const auto bit = static_cast<std::byte>(1 << aux % 8);
      if (applies_drelu(epilogue)) return (byte & bit) == bit ? x : 0;
      byte = x > 0 ? byte | bit : byte & ~bit;
    } else if (applies_dgelu(epilogue)) {
      constexpr double kStep = 1e-6;
      const double input = load(at(OperandRole::aux, call_.type_aux, aux), call_.type_aux).real();
      return x * (gelu(input + kStep) - gelu(input - kStep)) / (2 * kStep);
    } else if (has_aux(epilogue)) {
      store(at(OperandRole::aux, call_.type_aux, aux), call_.type_aux, static_cast<float>(call_.scale_aux) * x);
    }
    if (applies_gelu(epilogue)) return gelu(x);
    return applies_relu(epilogue) ? std::max(x, 0.0) : x;
  }

  void sum_input() const {
    const bool of_a = call_.epilogue == Epilogue::bgrada;
    for (std::int64_t line = 0; line < (of_a ? rows_ : columns_); ++line) {
      Complex sum = 0;
      for (std::int64_t k = 0; k < k_; ++k) sum += of_a ? a(line, k) : b(k, line);
      store(bias_at(line), bias_type(), sum);
    }
  }

  Call call_;
  std::int64_t batch_index_;
  OperandPointers pointers_;
  bool is_real_;
  std::int64_t rows_, columns_, k_;
};

CallResult issue_naively(const Call& call, const OperandPointers& pointers) {
  if (const Status status = check_arguments(call); status != Status::success) return CallResult::of(status);
  AbsMaxima maxima;
  for_each_batch_element(call, pointers,
                         [&](const Call& group_call, std::int64_t batch_index, const OperandPointers& matrices) {
                           NaiveMatmul(group_call, batch_index, matrices).run(maxima);
                         });
  if (call.amax) store(pointers[OperandRole::amax], DataType::f32, maxima.result);
  if (call.amax_aux) store(pointers[OperandRole::amax_aux], DataType::f32, maxima.aux);
  return {};
}

}  // namespace

std::unique_ptr<Target> open_naive() {
  TargetInfo target_info;
  target_info.target = "naive";
  target_info.library = "built in";
  return open_host_target(target_info, issue_naively);
}

}  // namespace gemmfuzz
