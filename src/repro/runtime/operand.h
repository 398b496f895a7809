// An operand repeats a small table of values; a result is compared with a table of what is allowed.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

/// `size` bytes of address space, of which the ranges are mapped. The pointer handed over is `offset` into it.
struct Buffer {
  struct Range {
    int64_t start, end;
  };
  Buffer(int64_t size, std::vector<Range> mapped, int64_t offset) : ranges(mapped) {
    const int64_t guard = 16 * size + (64 << 20);
    base = reserve(size + 2 * guard) + guard;
    pointer = base + offset;
    for (const Range& range : ranges) {
      if (map(base + range.start, range.end - range.start)) continue;
      std::puts("cannot get memory, so nothing was tested");
      std::exit(77);
    }
  }
  template <typename T>
  operator T*() const {
    return reinterpret_cast<T*>(pointer);
  }
  std::vector<Range> ranges;
  char *base, *pointer;
};

struct Axis {
  int64_t size, pitch;
  int table_pitch;
  bool reversed;
  gemmfuzz::ClassMap classes;
};
/// For a byte of a bit mask, `low` has the bits that must be set and `high` those that must be clear.
struct Allowed {
  double low, high;
  bool nan = false;
};

template <typename T, int parts = 1>
struct Operand : Buffer {
  using Buffer::Buffer;
  std::vector<Axis> axes;        // Widest pitch first.
  std::vector<double> values;    // Empty if it starts as poison.
  std::vector<Allowed> allowed;  // Empty if it must not change.
  bool may_stay = false;
  int free_padding = 0;
  uint64_t digest = 0;

  char* at(int64_t element) const { return pointer + element * parts * sizeof(T); }

  /// Returns another operand that starts at `element` of this one.
  Operand alias(int64_t element) const {
    Operand other = *this;
    other.pointer = at(element);
    return other;
  }

  /// Where in the tables the word at this distance from the pointer is; -1 for padding, -2 if anything may go there.
  int64_t entry_of(int64_t word) const {
    int64_t element = word / parts, cell = 0;
    if (word < 0) return -1;
    for (const Axis& axis : axes) {
      const int64_t index = element / axis.pitch;
      if (index >= axis.size) return axis.pitch == 1 && index < axis.size + free_padding ? -2 : -1;
      cell += axis.table_pitch * axis.classes.class_of(axis.reversed ? axis.size - 1 - index : index);
      element %= axis.pitch;
    }
    return element == 0 ? cell * parts + word % parts : -1;
  }
  T initial(int64_t word, int64_t entry) const {
    if (entry >= 0 && !values.empty()) return T(values[entry]);
    if (entry < 0 && !allowed.empty()) return T(8.0 + 2 * (word & 3));  // Arithmetic on a NaN would not show.
    return T(!std::is_integral_v<T> ? NAN : sizeof(T) == 1 ? 0x7B : double{0x7B7B7B7B});
  }
  template <typename Visit>
  void in_pieces(Visit visit) {
    const int64_t most_bytes = 16 << 20;
    std::vector<T> piece;
    for (const Range& range : ranges) {
      for (int64_t start = range.start; start < range.end; start += most_bytes) {
        piece.resize(std::min(most_bytes, range.end - start) / sizeof(T));
        visit(base + start, (base + start - pointer) / int64_t{sizeof(T)}, piece);
      }
    }
  }
  void fill() {
    in_pieces([&](char* start, int64_t first, std::vector<T>& piece) {
#pragma omp parallel for
      for (size_t i = 0; i < piece.size(); ++i) piece[i] = initial(first + i, entry_of(first + i));
      copy(start, piece.data(), piece.size() * sizeof(T));
    });
  }
  static bool is_in(const Allowed& range, double value) {
    if (std::is_same_v<T, uint8_t>) return (~int(value) & int(range.low)) == 0 && (int(value) & int(range.high)) == 0;
    return std::isnan(value) ? range.nan : range.low <= value && value <= range.high;
  }
  /// Prints the first few wrong values, and returns whether there are any.
  bool is_wrong(const char* name, bool was_refused = false) {
    const auto is_result = [&](int64_t entry) { return entry >= 0 && !allowed.empty() && !was_refused; };
    int64_t wrong = 0;
    in_pieces([&](char* start, int64_t first, std::vector<T>& piece) {
      copy(piece.data(), start, piece.size() * sizeof(T));
      std::vector<char> is_right(piece.size());
      uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (size_t i = 0; i < piece.size(); ++i) {
        const int64_t entry = entry_of(first + i);
        const T before = initial(first + i, entry);
        const bool is_same = std::memcmp(&piece[i], &before, sizeof(T)) == 0;
        if (is_result(entry)) sum += (2 * (first + i) + 1) * std::hash<double>()(double(piece[i]));
        is_right[i] = is_result(entry) ? is_in(allowed[entry], double(piece[i])) || (may_stay && is_same)
                                       : is_same || entry == -2;
      }
      digest += sum;
      for (size_t i = 0; i < piece.size(); ++i) {
        if (is_right[i] || ++wrong > 4) continue;
        const int64_t entry = entry_of(first + i);
        std::printf("%s[%lld]: expected ", name, static_cast<long long>(first + i) / parts);
        if (is_result(entry)) std::printf("%.17g to %.17g", allowed[entry].low, allowed[entry].high);
        std::printf("%s, got %.17g\n", is_result(entry) ? "" : "no change", double(piece[i]));
      }
    });
    if (wrong > 0) std::printf("%s: %lld wrong\n", name, static_cast<long long>(wrong));
    return wrong > 0;
  }
};
