#include "results/unchecked_requests.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/routine_name.h"

namespace gemmfuzz {
namespace {

std::string explain_no_checked_cases(const GenerationConfig& config, const CaseCounts& total,
                                     TargetClass target_class) {
  if (total.skipped > total.suppressed) return "the cases were skipped; raise --memory, or free some";
  if (total.suppressed > 0) return "every case would provoke a fault that is already found";
  if (total.unsupported > 0) return "the library supports none of the cases";
  if (parse_profile(config.profile) == Profile::invalid && target_class == TargetClass::blas) {
    return "CBLAS returns no status, so invalid calls cannot be judged";
  }
  return config.only.empty() ? "the run ended first"
                             : "no case of this profile and target matched --only before the run ended";
}

std::int64_t count_checked_cases(const RunStatistics& statistics, const Key& key, Value value) {
  std::int64_t checked = 0;
  for (std::size_t op = 0; op < kOpCount; ++op) {
    for (std::size_t type = 0; type < kNumberTypeCount; ++type) {
      if (std::cmp_equal(&key == &get_key<&Call::op>() ? op : type, value))
        checked += statistics.by_operation[op][type].checked;
    }
  }
  return checked;
}

/// Adds each routine that a CBLAS lacks, and each whose calls were all skipped for a reason other than a known fault.
void add_unchecked_routines(std::vector<std::string>& messages, const RunStatistics& statistics,
                            TargetClass target_class) {
  constexpr std::int64_t kMinSkippedCount = 100;
  for (std::size_t op = 0; op < kOpCount; ++op) {
    for (std::size_t type = 0; type < kNumberTypeCount; ++type) {
      const CaseCounts& counts = statistics.by_operation[op][type];
      const Call call{.op = static_cast<Op>(op), .type = static_cast<DataType>(type)};
      std::string message;
      if (counts.checked > 0) continue;
      if (target_class == TargetClass::blas && counts.unsupported > 0 && call.op != Op::lt && !is_integer(call.type) &&
          get_format(call.type).bytes >= 4) {
        message = "the library has no " + cblas_name(call) + "; select the routines that it has with --only";
      } else if (counts.skipped - counts.suppressed >= kMinSkippedCount) {
        message = fmt::format("every {} type={} case was skipped", to_string(call.op), info(call.type).name);
      }
      if (!message.empty() && !std::ranges::contains(messages, message)) messages.push_back(message);
    }
  }
}

}  // namespace

std::vector<std::string> find_unchecked_requests(const GenerationConfig& config, const RunStatistics& statistics,
                                                 TargetClass target_class) {
  const CaseCounts total = statistics.total();
  if (total.checked == 0) return {"no case was checked: " + explain_no_checked_cases(config, total, target_class)};

  std::vector<std::string> messages;
  for (std::size_t profile_index = 0; profile_index < kProfileCount; ++profile_index) {
    const CaseCounts& counts = statistics.by_profile[profile_index];
    if (counts.checked == 0 && counts.skipped > counts.suppressed) {
      messages.push_back(fmt::format("every {} case was skipped; raise --memory, or choose another --profile",
                                     kProfileNames[profile_index]));
    }
  }
  add_unchecked_routines(messages, statistics, target_class);
  // In a shorter run, chance alone may leave out an operation or a type.
  constexpr std::int64_t kMinCheckedCount = 1000;
  for (const Condition& condition : parse_filter(config.only).conditions) {
    const Key& key = *condition.key;
    const bool has_statistics = &key == &get_key<&Call::op>() || &key == &get_key<&Call::type>();
    if (!has_statistics || condition.comparison != ComparisonOperator::equal || total.checked < kMinCheckedCount)
      continue;
    for (const Value value : condition.values) {
      if (count_checked_cases(statistics, key, value) > 0) continue;
      messages.push_back(
          fmt::format("--only asks for {}={}, but no such case was checked", key.name, key.print(value)));
    }
  }
  return messages;
}

}  // namespace gemmfuzz
