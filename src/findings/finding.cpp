#include "findings/finding.h"

#include "findings/deduplication.h"

namespace gemmfuzz {

bool are_duplicates(const Finding& left, const Finding& right) {
  if (!left.is_new() && !right.is_new()) return left.known_issue == right.known_issue;
  const CorpusEntry& left_entry = left.entry;
  const CorpusEntry& right_entry = right.entry;
  if (have_matching_signature(left_entry, right_entry) || have_same_fatal_modulo_conditions(left_entry, right_entry))
    return true;
  return left_entry.target_info.is_gpu() && left_entry.is_shrunk && right_entry.is_shrunk &&
         have_same_options_or_kernel(left_entry, right_entry);
}

}  // namespace gemmfuzz
