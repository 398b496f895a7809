#include "cli/option_groups.h"

#include <fmt/format.h>

#include <charconv>

#include "backends/fault_injection/fault_injection_target.h"
#include "executor/thread_record.h"
#include "support/errors.h"
#include "support/strings.h"
#include "support/units.h"

namespace gemmfuzz {
namespace {

template <typename Integer>
Integer parse_integer(std::string_view text, Integer min_value,
                      Integer max_value = std::numeric_limits<Integer>::max()) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < min_value || number > max_value) {
    throw InputError(
        fmt::format("{} is invalid: expected an integer from {} to {}", quote_text(text), min_value, max_value));
  }
  return number;
}

void parse_shard(std::string_view text, GenerationConfig& generation_config) {
  const std::vector<std::string_view> parts = split(text, "/ ");
  if (parts.size() != 2) throw InputError(fmt::format("invalid value {}: expected I/N, such as 0/4", quote_text(text)));
  generation_config.shards = parse_integer<std::int64_t>(parts[1], 1, kMaxShardCount);
  generation_config.shard = parse_integer<std::int64_t>(parts[0], 0, generation_config.shards - 1);
}

}  // namespace

OptionGroups& OptionGroups::add_operands(const char* name, const char* help, bool is_required) {
  subcommand_.add_operands(name, help, options_->operands, is_required);
  return *this;
}

OptionGroups& OptionGroups::add_target_options() {
  WorkerConfig& worker = options_->worker;
  add_option("--target", "NAME", "cublas (default), cblas, or naive: plain loops, for testing gemmfuzz",
             [&options = *options_](auto& text) {
               options.worker.target.name = parse_target(text);
               options.has_target = true;
             });
  add_option("--library", "PATH",
             "libcublas, or its directory, toolkit, virtualenv, conda prefix or site-packages; or any CBLAS",
             [&](auto& text) { worker.target.library = text; });
  add_option("--device", "N", "Which GPU (default 0)",
             [&](auto& text) { worker.target.device = parse_integer(text, 0); });
  add_option("--memory", "SIZE", "Most memory for operands, such as 4G (default 40% of what is free)",
             [&](auto& text) { worker.memory = parse_bytes(text); });
  add_option("--timeout", "DURATION",
             "When the smallest call counts as hung; larger ones get more (default 20s on a GPU, else 2s)",
             [&](auto& text) { worker.timeout = parse_duration(text); });
  return add_json_option();
}

OptionGroups& OptionGroups::add_check_options() {
  TargetConfig& target = options_->worker.target;
  add_option("--plant", "FAULT[:FILTER]", "Plant one of selftest's faults around the target", [&](auto& text) {
    (void)parse_fault_spec(text);
    target.fault_specs.push_back(text);
  });
  add_option("--known", "FILE", "Known issues, instead of the bundled ones",
             [&options = *options_](auto& text) { options.known_issues_file = text; });
  add_flag("--no-known", options_->ignore_known_issues, "Count every finding as new");
  subcommand_.set_mutually_exclusive("--known", "--no-known");
  return *this;
}

OptionGroups& OptionGroups::add_corpus_option() {
  return add_option("--corpus", "DIR", "Where entries and kept coverage go (default ./gemmfuzz-corpus)",
                    [&options = *options_](auto& text) { options.corpus = text; });
}

OptionGroups& OptionGroups::add_report_option() {
  return add_option("--report", "DIR", "Write summary.json, junit.xml, summary.md and index.html there",
                    [&options = *options_](auto& text) { options.report = text; });
}

OptionGroups& OptionGroups::add_json_option() {
  return add_flag("--json", options_->json_output, "Print one JSON object instead of text");
}

OptionGroups& OptionGroups::add_time_option(const char* help) {
  return add_option("--time", "DURATION", help,
                    [&limits = options_->limits](auto& text) { limits.seconds = parse_duration(text); });
}

OptionGroups& OptionGroups::add_seed_option() {
  return add_option("--seed", "N", "Seed of the generators (default random)",
                    [&generation_config = options_->plan](auto& text) {
                      generation_config.seed = parse_integer<std::uint64_t>(text, 0);
                    });
}

OptionGroups& OptionGroups::add_seed_and_jobs_options() {
  CliOptions& options = *options_;
  return add_seed_option().add_option("--jobs", "N", "Threads that check cases (default one a core, up to 32)",
                                      [&](auto& text) { options.jobs = parse_integer(text, 1, kMaxThreadCount); });
}

OptionGroups& OptionGroups::add_generation_options() {
  CliOptions& options = *options_;
  add_option("--cases", "N", "Stop after checking this many cases",
             [&](auto& text) { options.limits.cases = parse_integer<std::int64_t>(text, 1); });
  add_option("--profile", "NAME", "default, small, medium, skinny, giant or invalid",
             [&](auto& text) { options.plan.profile = to_string(parse_profile(text)); });
  return add_filter_option().add_seed_and_jobs_options();
}

OptionGroups& OptionGroups::add_filter_option() {
  return add_option("--only", "FILTER", "Only such calls, like 'op=gemm type=i8 k%4!=0 m>=64'",
                    [&generation_config = options_->plan](auto& text) {
                      generation_config.only = print(parse_filter(generation_config.only + " " + text));
                    });
}

OptionGroups& OptionGroups::add_regime_options() {
  CliOptions& options = *options_;
  add_option("--regime", "NAME", "Time this regime only; may be repeated",
             [&](auto& text) { options.regimes.push_back(text); });
  return add_option("--regimes", "FILE", "Regimes, instead of the bundled ones",
                    [&](auto& text) { options.regimes_file = text; });
}

OptionGroups& OptionGroups::add_threshold_option() {
  return add_option("--threshold", "PERCENT", "The least slowdown to flag (default 5)",
                    [&options = *options_](const std::string& text) {
                      options.threshold =
                          0.01 * parse_integer(std::string_view(text).substr(0, text.find('%')), 0, 10'000);
                    });
}

OptionGroups& OptionGroups::add_campaign_options() {
  CliOptions& options = *options_;
  add_option("--max-findings", "N", "Stop at this many new findings",
             [&](auto& text) { options.limits.findings = parse_integer<std::int64_t>(text, 1); });
  add_option("--host-memory", "SIZE",
             "Host memory for all workers, besides operands (default 3.5G); with more, fewer kernels are loaded again",
             [&](auto& text) { options.worker.host_memory = parse_bytes(text); });
  add_option("--shard", "I/N", "Run part I, from 0, of a campaign in N parts",
             [&](auto& text) { parse_shard(text, options.plan); });
  add_option("--from", "FILE", "Check these cases first and then vary them: a file of case lines, or an entry",
             [&](auto& text) { options.seed_input_files.push_back(text); });
  add_option("--baseline", "BENCH", "Afterwards, time the cases of this bench result again and flag slowdowns",
             [&](auto& text) { options.baseline = text; });
  add_threshold_option();
  subcommand_.add_flag("--no-guidance", "Make case i depend only on the seed, profile, filter and i",
                       [&] { options.plan.is_guided = false; });
  return add_flag("--no-replay", options.no_replay, "Start from nothing: no corpus, no kept coverage");
}

OptionGroups& OptionGroups::add_flag(const char* name, bool& variable, const char* help) {
  subcommand_.add_flag(name, help, [&variable] { variable = true; });
  return *this;
}

OptionGroups& OptionGroups::add_option(const char* name, const char* type, const char* help,
                                       const std::function<void(const std::string&)>& read) {
  subcommand_.add_option(name, type, help, read);
  return *this;
}

}  // namespace gemmfuzz
