#include "model/case_line.h"

#include <fmt/format.h>

#include "model/edit.h"
#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

constexpr std::size_t kMaxLineBytes = 1 << 18;

bool is_always_printed(const Key& key, const Call& call) {
  if (&key == &get_key<&Call::batch>()) return call.op != Op::lt;
  return key.category == KeyCategory::size || &key == &get_key<&Call::type>();
}

std::string suggest_key_for_call(const Call& call, std::string_view typed) {
  std::vector<std::string_view> names;
  for (const Key& key : keys().subspan(1)) names.push_back(key.name_in(call));
  return suggest_key(typed, names);
}

Call parse_call(std::string_view text) {
  const std::vector<std::string> tokens = assignments(text);
  const Key& op = get_key<&Call::op>();
  Call call;
  op.set(call, op.parse(tokens.front().starts_with("op=") ? tokens.front().substr(3) : tokens.front()));
  KeySet explicit_keys;
  explicit_keys.set(op.index);
  for (const std::string_view token : std::span(tokens).subspan(1)) {
    const std::size_t equals = token.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("{} is not key=value; write it like m=64", quote_text(token)));
    }
    const std::string_view name = token.substr(0, equals);
    const Key* key = find_key(name);
    if (key == nullptr)
      throw InputError(fmt::format("unknown key {}: {}", quote_text(name), suggest_key_for_call(call, name)));
    if (explicit_keys[key->index]) throw InputError(fmt::format("{} is given twice; keep one", key->name_in(call)));
    key->set(call, key->parse(token.substr(equals + 1)));
    explicit_keys.set(key->index);
  }
  const Call typed = call;
  complete(call, explicit_keys);
  for (const Key& key : keys()) {
    if (explicit_keys[key.index] && key.get(typed) != key.get(call)) {
      throw InputError(fmt::format("{} does not apply to this {} call; remove it ({})", key.name_in(call),
                                   to_string(call.op), key.help));
    }
  }
  return call;
}

}  // namespace

TestCase parse_case(std::string_view line) {
  if (line.size() > kMaxLineBytes) throw InputError("a case line may be at most 256 KiB long");
  TestCase calls;
  for (const std::string_view part : split(line, ";")) {
    if (!assignments(part).empty()) calls.push_back(parse_call(part));
    if (calls.size() > kMaxSequenceLength) {
      throw InputError(fmt::format("a sequence may have at most {} calls", kMaxSequenceLength));
    }
  }
  if (calls.empty()) throw InputError("the case is empty; write it like 'gemm type=f32 m=64 n=32 k=16'");
  return calls;
}

std::string print(const Call& call) {
  std::string line(to_string(call.op));
  for (const Key& key : keys().subspan(1)) {
    if (key.applies(call) && (is_always_printed(key, call) || !key.is_default(call))) {
      line += fmt::format(" {}={}", key.name_in(call), key.print(key.get(call)));
    }
  }
  return line;
}

Call set_explicit_algorithm(const Call& call, std::string_view algorithm) {
  if (algorithm.empty() || call.op != Op::lt || call.algo_id != kNoAlgoId) return call;
  Call base_call = call;
  base_call.heuristic = base_call.tweak = 0;
  return parse_call(fmt::format("{} {}", print(base_call), algorithm));
}

std::string print(const TestCase& calls) {
  std::string line;
  for (const Call& call : calls) line += (line.empty() ? "" : "; ") + print(call);
  return line;
}

}  // namespace gemmfuzz
