#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/regressions.h"
#include "executor/worker_config.h"
#include "findings/known_issues.h"
#include "fuzz/campaign/campaign.h"
#include "results/generation_config.h"
#include "results/run_result.h"

namespace gemmfuzz {

/// The parsed command line. Each command reads only the options that it declares.
struct CliOptions {
  std::vector<std::string> operands;
  WorkerConfig worker;
  GenerationConfig plan;
  CampaignLimits limits;
  int jobs = 1;
  fs::path corpus = "gemmfuzz-corpus";
  fs::path known_issues_file, report, baseline, regimes_file;
  std::vector<std::string> regimes, benchmark_flags;
  std::vector<std::string> seed_input_files;  ///< Files of cases that a campaign checks first and then mutates.
  double threshold = kDefaultThreshold;
  bool list_only = false, find_cliffs = false, benchmark_self = false, compare_performance = false, no_run = false;
  bool has_target = false, ignore_known_issues = false, no_replay = false, json_output = false;

  /// Reads the `--known` file or the bundled one. Returns no issues with `--no-known`. Throws InputError.
  [[nodiscard]] std::vector<KnownIssue> load_known_issues() const;
  /// Returns the command-line arguments that select the same target.
  [[nodiscard]] std::vector<std::string> format_target_options() const;
  /// Parses the operands: case lines, files of case lines, and entries. An argument that does not start a case
  /// continues the previous one, so quotes are optional. Throws InputError.
  [[nodiscard]] std::vector<TestCase> parse_cases() const;
  /// Returns the single case or entry that the operands name. Throws InputError.
  [[nodiscard]] CorpusEntry parse_single_entry() const;
};

/// Reads an entry, or a text file with one case per line. Throws InputError.
std::vector<TestCase> read_cases(const fs::path& path);

using Command = ExitStatus (*)(const CliOptions&);

/// Fills `options` and returns the command to run, or nullopt for `--help` and `--version`.
/// Throws InputError.
std::optional<Command> parse_command_line(int argc, char** argv, CliOptions& options);

}  // namespace gemmfuzz
