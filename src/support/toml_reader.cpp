#include "support/toml_reader.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "support/strings.h"

namespace gemmfuzz {

struct TomlTable::Node {
  toml::table table;
  std::string source;
};

TomlTable TomlTable::parse(std::string_view text, const std::string& source) {
  try {
    return TomlTable(std::make_shared<Node>(Node{toml::parse(text), source}));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}: not valid TOML in UTF-8: {}", source, error.source().begin.line,
                                 escape_control_characters(error.description())));
  }
}

void TomlTable::refuse(std::string_view name, std::string_view reason) const {
  throw InputError(fmt::format("{}: field {}: {}", node_->source, quote_text(name), reason));
}

void TomlTable::reject_unknown_fields(std::initializer_list<std::string_view> names) const {
  for (const auto& [key, value] : node_->table) {
    if (!std::ranges::contains(names, key.str()))
      refuse(key.str(), "there is no such field; " + suggest(key.str(), names));
  }
}

void TomlTable::require_format(std::int64_t max_format) const {
  if (integer("format") < 1)
    refuse("format", fmt::format("it is missing; start the file with format = {}", max_format));
  if (integer("format") > max_format)
    refuse("format", fmt::format("this gemmfuzz reads up to format {}; upgrade it", max_format));
}

bool TomlTable::has(std::string_view name) const { return node_->table.contains(name); }

std::string TomlTable::text(std::string_view name) const {
  const auto value = node_->table[name];
  if (const auto date = value.value_exact<toml::date>()) return (std::ostringstream() << *date).str();
  if (value && !value.is_string()) refuse(name, "expected a string in double quotes");
  return value.value_or(std::string());
}

std::vector<std::string> TomlTable::texts(std::string_view name) const {
  const toml::array* const list = node_->table[name].as_array();
  if (list == nullptr) return has(name) ? std::vector{text(name)} : std::vector<std::string>();
  std::vector<std::string> values;
  for (const toml::node& item : *list) {
    if (!item.is_string()) refuse(name, "expected an array of strings in double quotes");
    values.push_back(item.value_or(std::string()));
  }
  return values;
}

std::int64_t TomlTable::integer(std::string_view name) const {
  if (has(name) && !node_->table[name].is_integer()) refuse(name, "it must be an integer without quotes");
  return node_->table[name].value_or(std::int64_t{0});
}

bool TomlTable::flag(std::string_view name, bool default_value) const {
  if (has(name) && !node_->table[name].is_boolean()) refuse(name, "it must be true or false");
  return node_->table[name].value_or(default_value);
}

TomlTable TomlTable::table(std::string_view name) const {
  const toml::table* const inner = node_->table[name].as_table();
  if (has(name) && inner == nullptr) refuse(name, fmt::format("it must be a section, headed [{}]", name));
  return TomlTable(std::make_shared<Node>(
      Node{inner != nullptr ? *inner : toml::table(), fmt::format("{}, [{}]", node_->source, name)}));
}

std::vector<TomlTable> TomlTable::tables(std::string_view name) const {
  std::vector<TomlTable> found;
  if (!has(name)) return found;
  if (!node_->table[name].is_array_of_tables()) refuse(name, fmt::format("each must be headed [[{}]]", name));
  for (const toml::node& item : *node_->table[name].as_array()) {
    found.push_back(TomlTable(std::make_shared<Node>(
        Node{*item.as_table(), fmt::format("{}, {} {}", node_->source, name, found.size() + 1)})));
  }
  return found;
}

std::map<std::string, std::string> TomlTable::all_texts() const {
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : node_->table) values[std::string(key.str())] = text(key.str());
  return values;
}

std::string toml_string(std::string_view text) {
  const toml::value<std::string> value(escape_control_characters(text));
  std::ostringstream quoted;
  quoted << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace gemmfuzz
