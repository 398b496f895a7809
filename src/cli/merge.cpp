#include "results/merge.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "findings/deduplication.h"
#include "report/report_directory.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/ranges.h"

namespace gemmfuzz {
namespace {

/// Writes the findings' entries to `corpus` from the text in the reports, since a shard's files may be unavailable.
void store_entries(RunResult& result, const fs::path& corpus) {
  for (Finding& finding : result.findings) {
    if (finding.was_replayed && fs::exists(finding.path)) continue;
    const std::string id = make_entry_id(finding.entry.calls, finding.entry.verdict);
    finding.path = finding.entry.is_shrunk ? entry_path(corpus, id) : unshrunk_path(corpus, id);
    if (!fs::exists(finding.path)) write_file(finding.path, print(finding.entry));
  }
}

}  // namespace

ExitStatus merge_command(const CliOptions& options) {
  require_writable_directory(options.corpus);
  if (!options.report.empty()) require_writable_directory(options.report);
  std::vector<ShardResult> shards;
  std::vector<std::string> read_errors;
  for (const std::string& directory : options.operands) {
    try {
      shards.push_back({directory, read_report(directory)});
    } catch (const InputError& error) {
      read_errors.emplace_back(error.what());
    }
  }
  if (shards.empty()) throw InputError(read_errors.front());
  RunResult result = merge_shards(shards);
  append_all(result.damaged, read_errors);
  store_entries(result, options.corpus);
  return print_result(result, format_statistics_table(result), options);
}

}  // namespace gemmfuzz
