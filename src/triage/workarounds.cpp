#include <fmt/format.h>

#include "executor/worker_executor.h"
#include "model/case_line.h"
#include "model/contract.h"
#include "model/edit.h"
#include "model/layout.h"
#include "model/operand_keys.h"
#include "support/integer_math.h"
#include "triage/diagnosis.h"

namespace gemmfuzz {
namespace {

using WorkaroundCandidates = std::vector<std::pair<std::string, Call>>;

void add_padding_variants(WorkaroundCandidates& variants, const Call& call) {
  constexpr Value kPaddingMultiple = 64;
  for (const Key* key : {&get_key<&Call::m>(), &get_key<&Call::n>(), &get_key<&Call::k>()}) {
    variants.emplace_back(fmt::format("pad {} to a multiple of {}", key->name, kPaddingMultiple),
                          edited(call, *key, round_up(key->get(call), kPaddingMultiple)));
  }
  Call padded = call;
  for (const auto& [role, ld, stride] : kMatrixStrideKeys)
    padded = edited(padded, ld(), round_up(ld().get(padded), kPaddingMultiple));
  variants.emplace_back(fmt::format("pad the leading dimensions to multiples of {}", kPaddingMultiple), padded);
}

void add_mode_variants(WorkaroundCandidates& variants, const Call& call) {
  for (const Value candidate : {1, 2})
    variants.emplace_back("take another of the heuristic's algorithms",
                          edited(call, get_key<&Call::heuristic>(), candidate));
  variants.emplace_back("use the default algorithm", edited(call, get_key<&Call::algo>(), kDefaultGemmAlgo));
  for (const MathMode math : {MathMode::standard, MathMode::pedantic})
    variants.emplace_back("change the math mode", edited(call, get_key<&Call::math>(), static_cast<Value>(math)));
  if (call.api != EntryPoint::typed || call.op == Op::lt) {
    // The pedantic variant of a default compute type has the next enumerator value.
    variants.emplace_back(
        "use the pedantic compute type",
        edited(call, get_key<&Call::compute>(), static_cast<Value>(get_default_compute_type(call.type, call.out)) + 1));
  }
  for (const Value bytes : {Value{0}, kMaxWorkspaceBytes})
    variants.emplace_back("change the workspace", edited(call, get_key<&Call::workspace>(), bytes));
}

Call convert_to_gemm(const Call& call) {
  const ProblemSize size = get_problem_size(call);
  const Op op = is_strided(call.op) ? Op::gemm_strided : takes_batch(call.op) ? Op::gemm_batched : Op::gemm;
  return edited(call, std::array{KeyAssignment{&get_key<&Call::op>(), static_cast<Value>(op)},
                                 KeyAssignment{&get_key<&Call::m>(), size.rows}, KeyAssignment{&get_key<&Call::n>(), 1},
                                 KeyAssignment{&get_key<&Call::k>(), size.depth}});
}

}  // namespace

std::vector<std::string> find_workarounds(const Call& call, WorkerExecutor& executor) {
  WorkaroundCandidates variants;
  if (is_gemv(call.op) && call.incx == 1 && call.incy == 1)
    variants.emplace_back("call gemm with one column", convert_to_gemm(call));
  add_padding_variants(variants, call);
  // A CBLAS has no modes, so there they would only repeat the call.
  if (!executor.target_info().is_blas_only) add_mode_variants(variants, call);
  std::vector<std::string> passing;
  for (const auto& [description, variant] : variants) {
    const bool is_already_listed = !passing.empty() && passing.back().starts_with(description);
    if (variant != call && !is_already_listed &&
        evaluate_contract(variant, {}).expected_outcome < ExpectedOutcome::must_refuse &&
        executor.check({variant}).kind == VerdictKind::pass) {
      passing.push_back(fmt::format("{}: {}", description, print(variant)));
    }
  }
  return passing;
}

}  // namespace gemmfuzz
