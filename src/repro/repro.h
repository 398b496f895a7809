#pragma once

#include <string>

#include "findings/corpus_entry.h"

namespace gemmfuzz {

/// Returns one C++ file that makes the entry's calls on the same data, and exits with 0 only if the library satisfies
/// its contract. It depends only on the library of `entry.target_info.target`. Throws InputError.
std::string generate_reproducer(const CorpusEntry& entry);

}  // namespace gemmfuzz
