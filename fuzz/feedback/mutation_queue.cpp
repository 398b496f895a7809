#include "fuzz/feedback/mutation_queue.h"

#include "model/case_line.h"
#include "model/layout.h"
#include "support/hash.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

bool is_low_cost_with_large_k(const Call& call) {
  const ProblemSize size = get_problem_size(call);
  return size.depth > kMaxSmallDimension && size.depth >= 4 * std::max(size.rows, size.columns) &&
         count_multiply_adds(call) <= 0x1p28 && size.depth <= 1 << 15 && largest_operand_bytes(call) <= 4 * kMiB;
}

}  // namespace

bool LoadedKernelSet::add(const Verdict& verdict) {
  bool has_new = false;
  for (const std::string& kernel : verdict.kernels) {
    std::atomic<bool>& is_seen = seen_[hash_text(kernel) % seen_.size()];
    has_new |= !is_seen && !is_seen.exchange(true);
  }
  return has_new;
}

void MutationQueue::add(const Call& call, const Verdict& verdict, Profile profile, bool is_first_load) {
  if (profile != Profile::small && (profile == Profile::giant || !is_low_cost_with_large_k(call))) return;
  // The other profile selections favor reaching more kernels over more cases per kernel.
  const std::size_t launch_count = selection_ == Profile::small ? 384 : is_first_load ? 64 : 0;
  const std::size_t case_count = launch_count / verdict.kernels.size();
  if (case_count == 0) return;
  // The heuristic would select other kernels for other sizes.
  const Call parent = call.heuristic == kImplicitHeuristic ? call : set_explicit_algorithm(call, verdict.algorithm);
  jobs_[static_cast<std::size_t>(profile)].push_back({parent, case_count});
}

std::optional<Call> MutationQueue::take(Profile profile) {
  std::deque<MutationJob>& jobs = jobs_[static_cast<std::size_t>(profile)];
  if (jobs.empty()) return std::nullopt;
  const Call call = jobs.front().call;
  if (--jobs.front().case_count == 0) jobs.pop_front();
  return call;
}

}  // namespace gemmfuzz
