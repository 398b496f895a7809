#include "fuzz/worker/worker_protocol.h"

#include "model/case_line.h"

namespace gemmfuzz {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup.
void to_json(Json& json, const Call& call) { json = print(call); }
void from_json(const Json& json, Call& call) { call = parse_case(json.get<std::string>()).front(); }
void to_json(Json& json, const Filter& filter) { json = print(filter); }
void from_json(const Json& json, Filter& filter) { filter = parse_filter(json.get<std::string>()); }

GEMMFUZZ_JSON(FailureSignature, kind, status, is_side_output, cause)
GEMMFUZZ_JSON(MatchCriteria, kernel, operand, causes, access)
GEMMFUZZ_JSON(DedupRule, finding, signature, matches_kind_only, filter, kernel_family, is_suppressed, signs,
              needs_guard_page)
GEMMFUZZ_JSON(IndexedCase, number, calls)
// NOLINTEND(misc-use-internal-linkage)

GEMMFUZZ_JSON(FuzzWorkerConfig, epoch, plan, max_checked_cases, max_generated_cases, thread_count, outcome_path,
              dedup_rules, requeued_cases, call_log_path)
GEMMFUZZ_JSON(Failure, calls, verdict, history, position, suppressed_by)

}  // namespace gemmfuzz
