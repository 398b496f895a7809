// A libFuzzer target for everything that reads a user's text. The first byte chooses the reader.

#include <cstdlib>
#include <sstream>

#include "findings/corpus_entry.h"
#include "findings/known_issues.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "support/errors.h"
#include "triage/diagnosis.h"
#include "triage/log_reader.h"

namespace gemmfuzz {
namespace {

void read_as(char reader, const std::string& text) {
  std::istringstream log(text);
  if (reader == 'c') {
    const TestCase calls = parse_case(text);
    if (parse_case(print(calls)) != calls) std::abort();
    require_defined(calls);
  }
  if (reader == 'f') (void)parse_filter(text).matches({});
  if (reader == 'e') (void)print(parse_entry(text, "entry"));
  if (reader == 'k') (void)parse_known_issues(text, "issues");
  if (reader == 'l') (void)diagnose(read_log(log), {});
}

}  // namespace
}  // namespace gemmfuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    if (size > 0) gemmfuzz::read_as(data[0], std::string(data + 1, size - 1));
  } catch (const gemmfuzz::InputError&) {
    return 0;  // A clear refusal is a right answer.
  }
  return 0;
}
