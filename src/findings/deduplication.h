#pragma once

#include <string>

#include "findings/corpus_entry.h"

namespace gemmfuzz {

/// Returns the failure signature, the operation family and the non-default keys, without the values of sizes and
/// strides. Kernel names are omitted, since they change with size and version.
std::string make_dedup_key(const TestCase& shrunk, const Verdict& verdict);

/// Returns a file name stem, such as gemm-mismatch-1f2e3d4c. It depends only on the case and failure signature.
std::string make_entry_id(const TestCase& calls, const Verdict& verdict);

/// Returns whether two shrunk entries are duplicates, as far as can be determined without executing them.
bool have_matching_signature(const CorpusEntry& left, const CorpusEntry& right);

/// Returns whether both entries are fatal in the same routines under the same modulo conditions, which is rare for
/// distinct bugs.
bool have_same_fatal_modulo_conditions(const CorpusEntry& left, const CorpusEntry& right);
/// A looser duplicate test for a library with many kernels: both entries need the same options or run the same kernel.
bool have_same_options_or_kernel(const CorpusEntry& left, const CorpusEntry& right);

}  // namespace gemmfuzz
