#pragma once

#include <fmt/format.h>

#include <string>

#include "model/layout.h"

namespace gemmfuzz {

/// Accumulates C++ source line by line, and indents it by the braces that the lines open and close.
class CodeWriter {
 public:
  template <typename... Values>
  void write_line(fmt::format_string<Values...> format_text, Values&&... values) {
    add(fmt::format(format_text, std::forward<Values>(values)...));
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add(std::string_view line);

  std::string text_;
  std::size_t depth_ = 0;
};

/// One call of a reproducer.
struct ReproCall {
  Call call;
  std::string suffix;  ///< Appended to its variable names if the reproducer has several calls.

  [[nodiscard]] std::string get_variable_name(OperandRole role, std::int64_t group = 0) const;
};

/// Returns a C++ literal that represents `number` exactly.
std::string format_literal(double number);

}  // namespace gemmfuzz
