#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"

namespace gemmfuzz {

/// One table of a TOML file. Every error is an InputError that names the file, the field and the fix.
class TomlTable {
 public:
  static TomlTable parse(std::string_view text, const std::string& source);

  /// Rejects any field that is not in `names`, so that a typo is not silently ignored.
  void reject_unknown_fields(std::initializer_list<std::string_view> names) const;
  /// Rejects a file whose `format` is missing or greater than `max_format`.
  void require_format(std::int64_t max_format) const;

  [[nodiscard]] bool has(std::string_view name) const;
  /// These getters return an empty or default value for a missing field. `text` returns a date as a string.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name, bool default_value) const;
  [[nodiscard]] TomlTable table(std::string_view name) const;
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view name) const;
  [[nodiscard]] std::map<std::string, std::string> all_texts() const;

  /// Applies `read` to each string of the required field `name`, and adds the file and field to any InputError.
  template <typename Read>
  [[nodiscard]] auto read_each(std::string_view name, Read read) const {
    std::vector<decltype(read(std::string()))> values;
    for (const std::string& value : texts(name)) {
      try {
        values.push_back(read(value));
      } catch (const InputError& error) {
        refuse(name, error.what());
      }
    }
    if (values.empty()) refuse(name, "it is missing; add it");
    return values;
  }

  template <typename Read>
  [[nodiscard]] auto read_one(std::string_view name, Read read) const {
    (void)text(name);  // Rejects an array.
    return read_each(name, read).front();
  }

  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  std::shared_ptr<const Node> node_;
};

/// Returns `text` as a TOML string literal.
std::string toml_string(std::string_view text);

}  // namespace gemmfuzz
