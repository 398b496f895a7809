#include "results/outcome_file.h"

#include <tuple>

namespace gemmfuzz {

OutcomeFile::OutcomeFile(const std::string& path) : file_(open_optional_file(path)) {}

void OutcomeFile::set_case_count(std::int64_t case_count) const {
  // If this fails, recording has failed too, and `compare` rejects the short file.
  if (file_.number() >= 0) std::ignore = ftruncate(file_.number(), case_count * std::int64_t{sizeof(CaseOutcome)});
}

void OutcomeFile::record(std::int64_t case_index, CaseOutcome outcome) const {
  if (file_.number() < 0 || case_index < 0) return;
  checked(pwrite(file_.number(), &outcome, sizeof outcome, case_index * std::int64_t{sizeof outcome}),
          "recording outcomes");
}

}  // namespace gemmfuzz
