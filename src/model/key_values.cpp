// Key look-up by name, and parsing and formatting of key values.

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "model/keys.h"
#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

template <typename Number>
std::optional<Number> parse_entire_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

bool Key::accepts(Value value) const {
  return category == KeyCategory::scalar || (lowest <= value && value <= highest) ||
         std::ranges::contains(names, value, &NamedValue::value);
}

std::string Key::print(Value value) const {
  if (category == KeyCategory::scalar) return fmt::to_string(std::bit_cast<double>(value));
  const auto named = std::ranges::find(names, value, &NamedValue::value);
  return named != names.end() ? std::string(named->text) : fmt::to_string(value);
}

Value Key::parse(std::string_view text) const {
  const auto make_error = [&](std::string_view fix) {
    return InputError(fmt::format("{} cannot be {}: {}", name, quote_text(text), fix));
  };
  if (category == KeyCategory::scalar) {
    const auto number = parse_entire_number<double>(text);
    if (!number || !std::isfinite(*number)) throw make_error("use a finite number such as 1, -2 or 0.5");
    return real_value(*number);
  }
  std::vector<std::string_view> choices;
  for (const NamedValue& named : names) {
    if (equals_normalized(named.text, text)) return named.value;
    choices.push_back(named.text);
  }
  const auto number = parse_entire_number<Value>(text);
  if (number && *number >= lowest && *number <= highest) return *number;
  const std::string range = fmt::format("an integer from {} to {}", lowest, highest);
  if (choices.empty()) throw make_error("use " + range);
  const bool takes_numbers = lowest <= highest && category != KeyCategory::choice;
  throw make_error(suggest(text, choices) + (takes_numbers ? ", or " + range : ""));
}

const Key* find_key(std::string_view name) {
  const auto all = keys();
  auto found = std::ranges::find(all, name, &Key::name);
  if (found == all.end()) {
    found = std::ranges::find_if(all, [&](const Key& key) {
      return equals_normalized(key.name, name) || (!key.gemv_name.empty() && equals_normalized(key.gemv_name, name));
    });
  }
  return found != all.end() ? &*found : nullptr;
}

std::string suggest_key(std::string_view typed, std::span<const std::string_view> names) {
  const std::string advice = suggest(typed, names);
  return advice.starts_with("did") ? advice : "`gemmfuzz keys` lists the keys";
}

}  // namespace gemmfuzz
