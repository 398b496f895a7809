#include "fuzz/feedback/coverage_map.h"
#include "fuzz/generator/case_generator.h"

#include <set>

#include "fuzz/feedback/mutation_queue.h"
#include "harness.h"
#include "model/contract.h"
#include "support/shared_memory.h"

namespace gemmfuzz {
namespace {

std::vector<TestCase> generate_cases(TargetClass target_class, Profile profile, std::int64_t count) {
  CaseGenerator generator(target_class, profile, {}, 1);
  std::vector<TestCase> cases;
  cases.reserve(static_cast<std::size_t>(count));
  for (std::int64_t case_index = 0; case_index < count; ++case_index)
    cases.push_back(generator.draw_case(case_index * 13));
  std::erase(cases, TestCase());
  return cases;
}

void expect_filters_covered(const std::vector<TestCase>& cases, std::initializer_list<const char*> filters) {
  for (const char* text : filters) {
    const Filter filter = parse_filter(text);
    EXPECT_TRUE(std::ranges::any_of(cases, [&](const TestCase& calls) { return filter.matches(calls.back()); }))
        << text;
  }
}

TEST(Generators, CoverEveryNamedValueOfEveryKey) {
  const std::vector<TestCase> cases = generate_cases(TargetClass::gpu, Profile::small, 100'000);
  for (const Key& key : keys()) {
    if (key.category != KeyCategory::choice && key.category != KeyCategory::data && key.category != KeyCategory::probe)
      continue;
    for (const NamedValue& name : key.names) {
      // Row-major calls are CBLAS's, and a run removes guard pages only to avoid a known fault.
      if ((key.name == "layout" && name.text == "row") || (key.name == "guard" && name.text == "none")) continue;
      if (key.name == "null" || (key.name.ends_with('2') && name.text == "C")) continue;
      EXPECT_TRUE(std::ranges::any_of(
          cases, [&](const TestCase& calls) { return key.applies(calls[0]) && key.get(calls[0]) == name.value; }))
          << key.name << "=" << name.text;
    }
  }
  for (const TypeCombination& types : get_type_combinations()) {
    EXPECT_TRUE(
        std::ranges::any_of(cases, [&](const TestCase& calls) { return get_type_combination(calls[0]) == types; }));
  }
}

TEST(Generators, CoverBoundariesOfSmallCalls) {
  const std::vector<TestCase> cases = generate_cases(TargetClass::gpu, Profile::small, 100'000);
  EXPECT_TRUE(std::ranges::any_of(cases, [](const TestCase& calls) { return calls.size() >= 3; }));
  // State; epilogues; layouts; alignment; workspace sizes; degenerate sizes; fewer SMs; scalars; emulation.
  expect_filters_covered(cases, {"dirty=1", "stream=1 math=tf32", "graph=1 op=lt", "twice=1"});
  expect_filters_covered(cases,
                         {"epilogue=bgradb m=1", "epilogue=drelu_bgrad n=1", "epilogue=relu_aux_bias batch>1 padC>0",
                          "epilogue=gelu_aux inplace=0 beta=1", "epilogue=bias alpha=0", "amax=1 amax_aux=1"});
  expect_filters_covered(
      cases, {"orderA=row orderB=col orderC=row", "ldc=0 beta!=0", "strideA=0 batch>1", "type=e4m3 type_b=e5m2",
              "type=i8 k%4=3", "type=c64 api=3m", "m%128=1 m>1", "m%64=63", "heuristic>=7", "tweak>0 type=bf16"});
  expect_filters_covered(
      cases, {"type=f16 alignA=2 alignB=256", "alignC=4 alignA=256", "alignD=2", "alignBias=2", "lda%2=1 padA>0",
              "strideB%2=1 batch>1", "alignA=flush guard=end", "guard=start", "incx=-3 incy=2"});
  expect_filters_covered(cases, {"workspace=0", "workspace=16384", "workspace=33554432"});
  expect_filters_covered(cases, {"m=0", "n=0", "k=0 beta!=0", "batch=0", "m=1 n=2", "m=2 k=1", "batch=2 k=2",
                                 "op=gemm_grouped k2=0 groups>1"});
  expect_filters_covered(cases, {"sm_count=1", "sm_count>=64 op=lt"});
  expect_filters_covered(
      cases, {"alpha=0 beta=1 scalars=device", "alpha=-1 beta=0", "scale_a=-1", "alpha=0 alpha_im!=0", "data=special"});
  expect_filters_covered(cases,
                         {"math=fixed_point eager=1 transa=C type=c64", "compute=fixed_point mantissa_bits>=24"});
}

TEST(Generators, CoverExponentRangeOfEachType) {
  expect_filters_covered(
      generate_cases(TargetClass::gpu, Profile::small, 100'000),
      {"type=f32 expA<=-124", "type=f32 expB>=120", "type=f64 expA<=-1020", "type=f64 expA>=1010",
       "type=bf16 expC<=-100", "type=f16 expA<=-13", "type=f16 out=f32 expA>=8 expB>=8 signs=positive",
       "type=e5m2 expA<=-12", "expRow<=-60", "expColumn>=60", "expK>=60", "alpha>1e30", "beta>0 beta<1e-30",
       "scale_a>1000", "scale_d>0 scale_d<0.001", "type=i8 out=i8 alpha>0 alpha<0.001", "type=i8 out=i32 alpha>=64"});
}

TEST(Generators, CoverFrameworkCallPatterns) {
  expect_filters_covered(
      generate_cases(TargetClass::gpu, Profile::small, 100'000),
      {"type=e4m3 pointerC=A", "out=e4m3 pointerC=null", "type=e4m3 type_bias=bf16", "type=i8 null_workspace=1",
       "heuristic=implicit alignA=16", "alignScale=4 amax=1", "alignAux=16", "offsetB=0 m>=128 k>=128", "offsetB>0"});
  expect_filters_covered(generate_cases(TargetClass::blas, Profile::skinny, 5000),
                         {"threads>=2 n>500000", "threads=1", "op=gemm layout=row", "op=gemv layout=row trans=C"});
}

TEST(Generators, CoverLaunchLimitsAndLargeK) {
  expect_filters_covered(generate_cases(TargetClass::gpu, Profile::skinny, 30'000),
                         {"m=65535", "m=65536", "n>65536 n<65540", "batch=65536", "batch>1048576", "m>=16777216",
                          "n>=16777216", "k>8388608 m<=16 n<=16", "op=gemv trans=T n>1048576", "k>=8000 k%8=7 m<=64",
                          "k>=8000 k%512=1 tweak>0", "k>=8000 data=dense"});
  expect_filters_covered(generate_cases(TargetClass::blas, Profile::skinny, 5000),
                         {"m>1048576", "n>1048576", "k>1048576", "batch>65535"});
}

TEST(Generators, CoverValuesAround32BitLimits) {
  expect_filters_covered(
      generate_cases(TargetClass::gpu, Profile::giant, 30'000),
      {"m=2147483647", "n=2147483648", "m>4294967296", "lda>=2147483648", "lda>2147483600 lda<2147483648",
       "ldc>=4294967296", "strideB=2147483648", "strideC=4294967296", "incx<=-1073741824", "incy>=2147483648",
       "ldaux>=1073741824", "strideBias>=1073741824", "padA=0 batch=1 extentA>=2147483648",
       "bytes>=4294967296 extent<2147483648", "index=64"});
  expect_filters_covered(generate_cases(TargetClass::blas, Profile::giant, 3000),
                         {"extentA>4294967296", "extentC>2147483648 batch=1", "incx>=100000000"});
}

TEST(Generators, ViolateEachArgumentRule) {
  std::set<ArgumentRule> rules;
  for (const TestCase& calls : generate_cases(TargetClass::gpu, Profile::invalid, 5000)) {
    ASSERT_EQ(evaluate_contract(calls[0], {}).expected_outcome, ExpectedOutcome::must_refuse) << print(calls);
    rules.insert(get_violated_rule(calls[0]));
  }
  EXPECT_THAT(rules, SizeIs(kRuleNames.size() - 1));
}

TEST(Generators, ProduceSameCaseForIndexInAnyOrder) {
  CaseGenerator forwards(TargetClass::gpu, std::nullopt, {}, 9);
  CaseGenerator backwards(TargetClass::gpu, std::nullopt, {}, 9);
  std::vector<TestCase> cases(2000);
  for (std::size_t case_index = 0; case_index < cases.size(); ++case_index)
    cases[case_index] = forwards.draw_case(static_cast<std::int64_t>(case_index));
  for (std::size_t case_index = cases.size(); case_index-- > 0;)
    ASSERT_EQ(backwards.draw_case(static_cast<std::int64_t>(case_index)), cases[case_index]);
}

TEST(Guidance, SamplesKernelFamiliesEqually) {
  const SharedMemory<CoverageMap> coverage;
  const auto observe = [&](const std::string& line, const std::string& kernel) {
    coverage->observe(parse_call_line(line), {.kernels = {kernel}}, Profile::small);
  };
  for (int size = 1; size < 200; ++size) observe("gemm m=" + std::to_string(size), "common_" + std::to_string(size));
  observe("gemm type=f64", "rare");
  RandomSource source(make_random_source(1, 0, 0));
  int rare_count = 0;
  for (int pick = 0; pick < 1000; ++pick)
    rare_count += coverage->pick(Profile::small, source).value_or(Call()).type == DataType::f64 ? 1 : 0;
  EXPECT_NEAR(rare_count, 500, 100);
}

TEST(Guidance, MutatesLoadedKernelCallWithFixedAlgorithm) {
  const Verdict verdict{.kernels = {"tile_64"}, .algorithm = "algo_id=66 tile=20"};
  const auto loaded = std::make_unique<LoadedKernelSet>();
  EXPECT_TRUE(loaded->add(verdict));
  EXPECT_FALSE(loaded->add(verdict));
  MutationQueue mutations(Profile::small);
  mutations.add(parse_call_line("lt type=bf16 m=64 n=40 k=48"), verdict, Profile::small, true);
  const CaseGenerator generator(TargetClass::gpu, Profile::small, {}, 1);
  std::set<std::int64_t> k_remainders;
  for (std::int64_t case_index = 0; const std::optional<Call> parent = mutations.take(Profile::small); ++case_index) {
    const Call child = generator.follow_up(*parent, Profile::small, case_index).value_or(*parent);
    ASSERT_TRUE(parse_filter("algo_id=66 tile=20 beta=0 lda%16=0 ldb%16=0").matches(child)) << print(child);
    k_remainders.insert(child.k % 16);
  }
  EXPECT_GE(k_remainders.size(), 14U);
}

TEST(Guidance, MutatesKOfLargeKCallButSkipsLargeProduct) {
  MutationQueue mutations(std::nullopt);
  mutations.add(parse_call_line("gemm type=f16 m=4096 n=4096 k=4096"), {.kernels = {"large"}}, Profile::medium, true);
  EXPECT_FALSE(mutations.has_pending(Profile::medium));
  mutations.add(parse_call_line("gemm type=f16 m=16 n=24 k=4096"), {.kernels = {"reloaded"}}, Profile::medium, false);
  EXPECT_FALSE(mutations.has_pending(Profile::medium));
  mutations.add(parse_call_line("gemm type=f16 m=16 n=24 k=4096"), {.kernels = {"split"}}, Profile::medium, true);
  const CaseGenerator generator(TargetClass::gpu, std::nullopt, {}, 1);
  std::set<std::int64_t> tiles;
  for (std::int64_t case_index = 0; const std::optional<Call> parent = mutations.take(Profile::medium); ++case_index)
    tiles.insert(generator.follow_up(*parent, Profile::medium, case_index).value_or(*parent).k / 64);
  EXPECT_GE(tiles.size(), 20U);
}

}  // namespace
}  // namespace gemmfuzz
