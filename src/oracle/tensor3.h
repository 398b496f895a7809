#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace gemmfuzz {

/// One cell for each (row class, column class, batch class). A dimension of size 1 broadcasts.
template <typename Cell>
class Tensor3 {
 public:
  Tensor3() : Tensor3(1, 1, 1) {}
  Tensor3(int rows, int columns, int batch_count, Cell initial = {})
      : sizes_{rows, columns, batch_count},
        strides_{rows > 1 ? 1 : 0, columns > 1 ? rows : 0, batch_count > 1 ? rows * columns : 0},
        cells_(
            static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns) * static_cast<std::size_t>(batch_count),
            initial) {}

  [[nodiscard]] Cell& operator()(int row, int column, int batch_index) {
    return cells_[index(row, column, batch_index)];
  }
  [[nodiscard]] const Cell& operator()(int row, int column, int batch_index) const {
    return cells_[index(row, column, batch_index)];
  }

  [[nodiscard]] const std::array<int, 3>& sizes() const { return sizes_; }
  [[nodiscard]] const std::array<int, 3>& strides() const { return strides_; }
  [[nodiscard]] std::vector<Cell>& cells() { return cells_; }
  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }

  /// Calls `visit(row, column, batch_index)` in memory order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (int batch_index = 0; batch_index < sizes_[2]; ++batch_index) {
      for (int column = 0; column < sizes_[1]; ++column) {
        for (int row = 0; row < sizes_[0]; ++row) visit(row, column, batch_index);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t index(int row, int column, int batch_index) const {
    const int cell = row * strides_[0] + column * strides_[1] + batch_index * strides_[2];
    return static_cast<std::size_t>(cell);
  }

  std::array<int, 3> sizes_;
  std::array<int, 3> strides_;
  std::vector<Cell> cells_;
};

}  // namespace gemmfuzz
