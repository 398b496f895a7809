#pragma once

#include <optional>
#include <string>

#include "model/filter.h"
#include "model/target_info.h"
#include "model/verdict.h"
#include "support/files.h"

namespace gemmfuzz {

/// One file of a corpus: a failure, or with kind `pass` a case that must keep passing. docs/formats.md has the format.
struct CorpusEntry {
  std::string id;
  std::string note;
  TestCase calls;
  TestCase original;
  bool is_shrunk = true;
  Verdict verdict;
  std::int64_t repeats = 0, runs = 0;
  std::optional<Filter> region;
  TestCase nearest_passing;
  std::optional<std::uint64_t> input_data_hash;
  TargetInfo target_info;

  [[nodiscard]] bool is_flaky() const { return repeats < runs; }
  /// Returns the run count, at most 200, that reproduces a flaky failure with a probability of about 399/400.
  [[nodiscard]] std::int64_t get_required_run_count() const;
  [[nodiscard]] const Call& failing_call() const { return calls[verdict.call]; }
};

/// These throw InputError.
CorpusEntry parse_entry(std::string_view text, const std::string& source);
CorpusEntry read_entry(const fs::path& path);

std::string print(const CorpusEntry& entry);

inline fs::path entry_path(const fs::path& corpus, const std::string& id) { return corpus / (id + ".toml"); }
/// Returns a path distinct from `entry_path`, so that removing the file cannot remove the finished entry of a run that
/// shares the directory.
inline fs::path unshrunk_path(const fs::path& corpus, const std::string& id) {
  return entry_path(corpus, id + "-unshrunk");
}

/// Returns the sorted .toml files under the directory `path`, recursively, or `path` itself if it is a file.
std::vector<fs::path> list_entries(const fs::path& path);

}  // namespace gemmfuzz
