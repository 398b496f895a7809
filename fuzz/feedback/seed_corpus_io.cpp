#include "fuzz/feedback/seed_corpus_io.h"

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

fs::path get_seed_corpus_path(const fs::path& corpus, const TargetInfo& target_info) {
  return corpus / "coverage" / (target_info.target + ".tsv");
}

}  // namespace

void save_seed_corpus(const CoverageMap& coverage, const fs::path& corpus, const TargetInfo& target_info) {
  if (const std::string text = coverage.save(); !text.empty())
    write_file(get_seed_corpus_path(corpus, target_info), text);
}

void load_seed_corpus(CoverageMap& coverage, const fs::path& corpus, const TargetInfo& target_info) {
  if (const fs::path file = get_seed_corpus_path(corpus, target_info); fs::exists(file))
    coverage.load(read_file(file, 128 * kMiB));
}

}  // namespace gemmfuzz
