#include "findings/corpus_entry.h"

#include <fmt/format.h>

#include <charconv>

#include "model/case_line.h"
#include "model/contract.h"
#include "support/integer_math.h"
#include "support/strings.h"
#include "support/toml_reader.h"

namespace gemmfuzz {
namespace {

constexpr std::int64_t kFormat = 1;

TestCase parse_defined_case(std::string_view line) {
  TestCase calls = parse_case(line);
  require_defined(calls);
  return calls;
}

std::uint64_t parse_hash(std::string_view text) {
  std::uint64_t hash = 0;
  if (text.size() != 16 || std::from_chars(text.begin(), text.end(), hash, 16).ptr != text.end()) {
    throw InputError("it must be 16 hexadecimal digits; remove it if you changed the case");
  }
  return hash;
}

void read_failure(CorpusEntry& entry, const TomlTable& failure) {
  failure.reject_unknown_fields({"call", "status", "operand", "detail", "expected", "actual", "repeats", "runs",
                                 "region", "nearest_passing", "algorithm", "kernels", "picture", "cause", "access",
                                 "code_address"});
  Verdict& verdict = entry.verdict;
  const std::int64_t call = failure.has("call") ? failure.integer("call") : std::ssize(entry.calls);
  if (call < 1 || call > std::ssize(entry.calls))
    failure.refuse("call", fmt::format("it must be from 1 to {}", entry.calls.size()));
  verdict.call = static_cast<std::size_t>(call - 1);
  verdict.status = static_cast<Status>(failure.integer("status"));
  verdict.operand = failure.text("operand");
  verdict.detail = failure.text("detail");
  if (is_fatal(verdict.kind)) {
    verdict.cause = {
        failure.has("cause") ? failure.read_one("cause", parse_cause_name) : derive_cause_name(verdict.detail),
        failure.has("access") ? failure.read_one("access", parse_access) : Access::unknown,
        failure.text("code_address")};
  }
  verdict.expected = failure.text("expected");
  verdict.actual = failure.text("actual");
  verdict.kernels = failure.texts("kernels");
  verdict.picture = failure.texts("picture");
  if (failure.has("algorithm")) {
    verdict.algorithm = failure.read_one("algorithm", [&](const std::string& keys) {
      return (void)set_explicit_algorithm(entry.failing_call(), keys), keys;
    });
  }
  entry.repeats = failure.integer("repeats");
  entry.runs = failure.integer("runs");
  if (failure.has("region")) entry.region = failure.read_one("region", parse_filter);
  if (failure.has("nearest_passing")) entry.nearest_passing = failure.read_one("nearest_passing", parse_case);
}

void read_environment(TargetInfo& target_info, const TomlTable& environment) {
  environment.reject_unknown_fields({"target", "library", "version", "toolkit", "device", "compute_capability",
                                     "driver", "variables", "implementation", "default_library"});
  target_info.implementation = environment.text("implementation");
  target_info.is_default_library = environment.flag("default_library", true);
  target_info.target = environment.text("target");
  target_info.library = environment.text("library");
  target_info.version = environment.text("version");
  target_info.toolkit = environment.text("toolkit");
  target_info.device = environment.text("device");
  target_info.compute_capability = static_cast<int>(environment.integer("compute_capability"));
  target_info.driver = environment.text("driver");
  // An entry without `implementation` has OpenBLAS's configuration string as its driver.
  if (target_info.driver.starts_with("OpenBLAS")) target_info.implementation = "OpenBLAS";
  target_info.environment = environment.table("variables").all_texts();
}

/// Writes a TOML file field by field, to control the field order.
class TomlWriter {
 public:
  void write_section(std::string_view name) { out_ += fmt::format("\n[{}]\n", name); }
  void write_raw(std::string_view name, const auto& value) { out_ += fmt::format("{} = {}\n", name, value); }
  void write_text(std::string_view name, std::string_view value) {
    if (!value.empty()) write_raw(name, toml_string(value));
  }
  void write_list(std::string_view name, const std::vector<std::string>& values) {
    if (values.empty()) return;
    std::string items;
    for (const std::string& value : values) items += fmt::format("  {},\n", toml_string(value));
    write_raw(name, "[\n" + items + "]");
  }
  [[nodiscard]] const std::string& get_text() const { return out_; }

 private:
  std::string out_;
};

void write_failure(TomlWriter& out, const CorpusEntry& entry) {
  const Verdict& verdict = entry.verdict;
  out.write_section("failure");
  if (entry.calls.size() > 1) out.write_raw("call", verdict.call + 1);
  if (verdict.status != Status::success)
    out.write_raw("status", fmt::format("{}  # {}", static_cast<int>(verdict.status), to_string(verdict.status)));
  out.write_text("cause", verdict.cause.name);
  out.write_text("access", to_string(verdict.cause.access));
  out.write_text("code_address", verdict.cause.code_address);
  out.write_text("operand", verdict.operand);
  out.write_text("detail", verdict.detail);
  out.write_text("expected", verdict.expected);
  out.write_text("actual", verdict.actual);
  out.write_raw("repeats", entry.repeats);
  out.write_raw("runs", entry.runs);
  if (entry.region) out.write_raw("region", toml_string(print(*entry.region)));
  out.write_text("nearest_passing", print(entry.nearest_passing));
  out.write_text("algorithm", verdict.algorithm);
  out.write_list("kernels", verdict.kernels);
  out.write_list("picture", verdict.picture);
}

}  // namespace

std::int64_t CorpusEntry::get_required_run_count() const {
  constexpr std::int64_t kMaxRuns = 200;
  return is_flaky()
             ? std::clamp<std::int64_t>(6 * std::min(runs, kMaxRuns) / std::max<std::int64_t>(repeats, 1), 1, kMaxRuns)
             : 1;
}

CorpusEntry parse_entry(std::string_view text, const std::string& source) {
  const TomlTable root = TomlTable::parse(text, source);
  root.require_format(kFormat);
  root.reject_unknown_fields(
      {"format", "id", "kind", "case", "original", "shrunk", "note", "core_hash", "failure", "environment"});
  CorpusEntry entry;
  entry.id = root.has("id") ? root.text("id") : fs::path(source).stem().string();
  entry.note = root.text("note");
  entry.verdict.kind = root.read_one("kind", parse_kind);
  entry.calls = root.read_one("case", parse_defined_case);
  if (root.has("original")) entry.original = root.read_one("original", parse_case);
  entry.is_shrunk = root.flag("shrunk", true);
  if (root.has("core_hash")) entry.input_data_hash = root.read_one("core_hash", parse_hash);
  read_failure(entry, root.table("failure"));
  read_environment(entry.target_info, root.table("environment"));
  return entry;
}

CorpusEntry read_entry(const fs::path& path) { return parse_entry(read_text_file(path, kMiB), path); }

std::string print(const CorpusEntry& entry) {
  TomlWriter out;
  out.write_raw("format", kFormat);
  out.write_text("id", entry.id);
  out.write_text("kind", to_string(entry.verdict.kind));
  out.write_text("case", print(entry.calls));
  out.write_text("original", print(entry.original));
  if (!entry.is_shrunk) out.write_raw("shrunk", false);
  out.write_text("note", entry.note);
  if (entry.input_data_hash) out.write_text("core_hash", fmt::format("{:016x}", *entry.input_data_hash));
  if (is_failure(entry.verdict.kind)) write_failure(out, entry);
  const TargetInfo& target_info = entry.target_info;
  if (target_info.target.empty()) return out.get_text();
  out.write_section("environment");
  out.write_text("target", target_info.target);
  // Entries are shared, and a full path could identify the user.
  out.write_text("library", fs::path(target_info.library).filename().string());
  if (!target_info.is_default_library) out.write_raw("default_library", false);
  out.write_text("implementation", target_info.implementation);
  out.write_text("version", target_info.version);
  out.write_text("toolkit", target_info.toolkit);
  out.write_text("device", target_info.device);
  if (target_info.is_gpu()) out.write_raw("compute_capability", target_info.compute_capability);
  out.write_text("driver", target_info.driver);
  if (!target_info.environment.empty()) out.write_section("environment.variables");
  for (const auto& [name, value] : target_info.environment) out.write_raw(toml_string(name), toml_string(value));
  return out.get_text();
}

std::vector<fs::path> list_entries(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> paths;
  for (const fs::directory_entry& file :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    const bool is_hidden = file.path().filename().string().starts_with('.');
    if (equals_normalized(file.path().extension().string(), ".toml") && !is_hidden && !file.is_directory())
      paths.push_back(file);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace gemmfuzz
