#include <cmath>
#include <complex>

#include "backends/host/host_regions.h"
#include "backends/host/host_target.h"
#include "backends/registry.h"
#include "checker/case_checker.h"
#include "fuzz/generator/case_generator.h"
#include "harness.h"
#include "oracle/classes.h"
#include "oracle/periodic_run.h"
#include "target/scalar_storage.h"

namespace gemmfuzz {
namespace {

Verdict check_on_target(Target& target, const TestCase& calls, OracleOptions options = {}) {
  MemoryPool pool(target.pages(), 1LL << 30);
  return CaseChecker(target, pool, options).check(calls);
}

/// A column-major product written from the definition, in `Real`. `change` may modify a result before it is stored.
template <typename Real>
std::unique_ptr<Target> make_dense_target(
    const std::function<void(std::complex<Real>&, std::int64_t, std::int64_t)>& change = {}) {
  return open_host_target({}, [change](const Call& call, const OperandPointers& pointers) {
    using Value = std::complex<Real>;
    const auto element = [&](OperandRole role, Transpose op, std::int64_t ld, std::int64_t row, std::int64_t column) {
      const Value value(
          load(pointers[role] + (op == Transpose::n ? row + column * ld : column + row * ld) * get_size(call.type),
               call.type));
      return op == Transpose::c ? std::conj(value) : value;
    };
    for (std::int64_t cell = 0; cell < call.m * call.n; ++cell) {
      const std::int64_t row = cell % call.m;
      const std::int64_t column = cell / call.m;
      Value sum = 0;
      for (std::int64_t k_index = 0; k_index < call.k; ++k_index) {
        sum += element(OperandRole::a, call.transa, call.lda, row, k_index) *
               element(OperandRole::b, call.transb, call.ldb, k_index, column);
      }
      std::byte* const result = pointers[OperandRole::d] + (row + column * call.ldc) * get_size(call.out);
      sum *= static_cast<Real>(call.alpha);
      if (call.beta != 0) sum += static_cast<Real>(call.beta) * Value(load(result, call.out));
      if (change) change(sum, row, column);
      store(result, call.out, std::complex<double>(sum));
    }
    return CallResult();
  });
}

TEST(Oracle, AgreesWithADenseLongDoubleProduct) {
  const auto target = make_dense_target<long double>();
  for (const char* types : {"f32", "f64", "f16", "bf16", "c32", "c64", "i8", "f16 out=f32"}) {
    for (const char* data : {"exact", "dense", "random", "precision"}) {
      for (const bool is_dense : {false, true}) {
        const TestCase calls =
            parse_case(std::string("gemm m=37 n=29 k=301 transb=C lda=44 ldc=41 alpha=2 beta=-1 seed=5 type=") + types +
                       " data=" + data);
        const Verdict verdict = check_on_target(*target, calls, {is_dense});
        EXPECT_EQ(verdict.kind, VerdictKind::pass) << print(calls) << verdict.detail;
        EXPECT_FALSE(verdict.is_vacuous) << print(calls);
      }
    }
  }
}

TEST(Oracle, DetectsSingleWrongElement) {
  const TestCase calls = parse_case("gemm m=1000 n=40 k=9");
  for (std::int64_t cell = 0; cell < 40'000; cell += 1237) {
    const auto target = make_dense_target<double>(
        [&](auto& sum, std::int64_t row, std::int64_t column) { sum += row + 1000 * column == cell ? 1 : 0; });
    EXPECT_THAT(check_on_target(*target, calls).detail,
                HasSubstr("1 of 40000 values of C are wrong, first at row " + std::to_string(cell % 1000) +
                          ", column " + std::to_string(cell / 1000)));
  }
}

TEST(Oracle, RejectsPrecisionBelowRequested) {
  const auto single = make_dense_target<float>();
  EXPECT_EQ(check_on_target(*single, parse_case("gemm m=9 n=9 k=5000 data=random")).kind, VerdictKind::pass);
  EXPECT_EQ(check_on_target(*single, parse_case("gemm type=f64 m=9 n=9 k=5000 data=random")).kind,
            VerdictKind::mismatch);
  EXPECT_EQ(check_on_target(*single, parse_case("gemm type=f64 m=9 n=9 k=5000 data=precision")).kind,
            VerdictKind::mismatch);
}

TEST(Oracle, WidensToleranceUnderTf32Override) {
  const auto width = [](const TargetInfo& target_info) {
    const Interval allowed =
        make_call_expectation(parse_call_line("gemm data=precision"), target_info).operands.back().allowed.front();
    return (allowed.high - allowed.low) / std::abs(allowed.high);
  };
  EXPECT_LT(width({}), 0x1p-20);
  EXPECT_GT(width({.environment = {{"NVIDIA_TF32_OVERRIDE", "1"}}}), 0x1p-11);
}

Interval get_first_interval(const std::string& line, const TargetInfo& target_info = {}) {
  for (const OperandSpec& operand : make_call_expectation(parse_call_line(line), target_info).operands) {
    if (operand.role == OperandRole::d) return operand.allowed.front();
  }
  return {};
}

TEST(Oracle, KeepsScaledDataExact) {
  const Interval unscaled = get_first_interval("gemm m=9 n=9 k=99 beta=1");
  const Interval scaled =
      get_first_interval("gemm m=9 n=9 k=99 beta=1 expA=-100 expB=10 expC=-90 expRow=40 expColumn=-9 expK=20");
  EXPECT_EQ(scaled.low, std::ldexp(unscaled.low, -90));
  EXPECT_EQ(scaled.high, scaled.low);
}

TEST(Oracle, AllowsAlphaToBeAppliedToAnInputFirst) {
  EXPECT_TRUE(get_first_interval("gemm alpha=1e30 expA=100 expB=-120").contains(HUGE_VAL));
  EXPECT_TRUE(get_first_interval("gemm alpha=1e-30 expA=-100 expB=120").contains(0));
  EXPECT_FALSE(get_first_interval("gemm alpha=1e-30 expB=120").contains(0));
}

TEST(Oracle, UsesFp8AccumulatorPrecisionOfEachGpu) {
  const auto get_width = [](int compute_capability) {
    const Interval allowed =
        get_first_interval("lt type=e4m3 out=f32 m=16 k=128 data=random", {.compute_capability = compute_capability});
    return allowed.high - allowed.low;
  };
  EXPECT_LT(500 * get_width(100), get_width(90));
}

TEST(Oracle, AllowsEmulationToDropNanOnlyIfMaskPermits) {
  const auto allows_zero = [](const char* line, const char* mask) {
    return get_first_interval(line, {.environment = {{"CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK", mask}}})
        .contains(0);
  };
  EXPECT_TRUE(allows_zero("gemm type=f64 math=fixed_point data=special", "1"));
  EXPECT_FALSE(allows_zero("gemm type=f64 math=fixed_point data=special", "2"));
  EXPECT_FALSE(allows_zero("gemm type=f64 data=special", "0"));
}

TEST(Oracle, MarksPassVacuousWhenAlphaIsZero) {
  EXPECT_TRUE(check_on_target(*make_dense_target<double>(), parse_case("gemm m=4 n=4 k=4 alpha=0")).is_vacuous);
}

TEST(Oracle, AgreesWithTheNaiveTargetOnEveryKindOfCall) {
  const auto target = open_target({"naive"});
  MemoryPool pool(target->pages(), 1LL << 30);
  CaseChecker checker(*target, pool);
  CaseGenerator generator(TargetClass::naive, std::nullopt, {}, 3);
  std::int64_t rejected_count = 0;
  for (std::int64_t case_index = 0; case_index < 20'000; ++case_index) {
    const TestCase calls = generator.draw_case(case_index, case_index % 10 == 0 ? Profile::invalid : Profile::small);
    const Verdict verdict = checker.check(calls);
    ASSERT_EQ(verdict.kind, VerdictKind::pass) << print(calls) << ": " << verdict.detail;
    rejected_count += verdict.status != Status::success ? 1 : 0;
  }
  EXPECT_GT(rejected_count, 1900);
}

TEST(EquivalenceClasses, CountsMatchExhaustiveEnumeration) {
  for (const std::int64_t size : {15, 129, 1000, 5003}) {
    for (const int block_shift : {0, 7}) {
      ClassMap map = periodic_map(size, 5, 13, 4, size / 2);
      map.block_shift = block_shift;
      std::vector<std::int64_t> counts(static_cast<std::size_t>(map.class_count()));
      for (std::int64_t index = 0; index < size; ++index) {
        if (map.class_of(index) % map.classes_per_block != map.live)
          ++counts[static_cast<std::size_t>(map.class_of(index))];
      }
      const std::vector<ClassPopulation> populations = count_class_populations(map);
      for (std::size_t index = 0; index < counts.size(); ++index)
        EXPECT_EQ(populations[index].count, counts[index]) << size;
    }
  }
}

TEST(HostRegions, MatchGenericVerification) {
  CaseGenerator generator(TargetClass::blas, std::nullopt, parse_filter("bytes<3000000"), 8);
  for (std::int64_t case_index = 0; case_index < 300; ++case_index) {
    const TestCase calls =
        generator.draw_case(case_index * 97, case_index % 2 == 0 ? Profile::skinny : Profile::medium);
    for (const OperandSpec& operand :
         calls.empty() ? std::vector<OperandSpec>() : make_call_expectation(calls[0], {}).operands) {
      if (operand.initial.empty() || operand.layout.is_empty()) continue;
      std::vector<std::byte> memory(static_cast<std::size_t>(operand.layout.bytes()));
      RegionTable table;
      table.add(operand, {memory.data()});
      BufferRegion region = table.regions.front();
      region.allowed = kNoTable;
      fill_on_host(region, table.tables());
      ASSERT_EQ(verify(region, table.tables(), 0, region.element_count(), 1).wrong, 0U) << print(calls);
      const auto [rows, columns, batch_count] = operand.layout.sizes;
      const std::int64_t offset = operand.layout.get_offset(rows * 2 / 3, columns * 3 / 4, batch_count / 2);
      memory[static_cast<std::size_t>(offset * get_size(operand.layout.type))] ^= std::byte{1};
      ASSERT_EQ(verify_on_host(region, table.tables()).wrong, 1U) << print(calls);
    }
  }
}

TEST(PeriodicRuns, CoverEachElementOnceWithAlignedWords) {
  CaseGenerator generator(TargetClass::gpu, std::nullopt, parse_filter("bytes<9000000"), 9);
  std::int64_t element_count = 0;
  std::int64_t pattern_element_count = 0;
  for (std::int64_t case_index = 0; case_index < 300; ++case_index) {
    const TestCase calls =
        generator.draw_case(case_index * 97, case_index % 2 == 0 ? Profile::skinny : Profile::medium);
    RegionTable table;
    std::vector<std::byte> memory(9'000'016);
    for (const OperandSpec& operand :
         calls.empty() ? std::vector<OperandSpec>() : make_call_expectation(calls[0], {}).operands)
      table.add(operand, {memory.data() + case_index % 3 * get_size(operand.layout.type) % 16});
    for (const BufferRegion& region : table.regions) {
      std::int64_t next = 0;
      for_each_run(region, {4096, 32}, [&](const PeriodicRun& run) {
        ASSERT_EQ(std::exchange(next, next + run.repeats * run.length), run.first) << print(calls);
        pattern_element_count += run.length;
        for (std::int64_t part = 0; run.repeats > 1 && part < run.length; part += run.adjacent) {
          const std::int64_t bytes = run.adjacent * region.element_bytes();
          const std::int64_t in_last = run.first + part + (run.repeats - 1) * run.length;
          const std::byte* const start = region.get_address(run.first + part);
          ASSERT_EQ((std::bit_cast<std::int64_t>(start) | bytes | run.distance) % run.width, 0) << print(calls);
          ASSERT_EQ(region.get_address(in_last + run.adjacent - 1) + region.element_bytes(),
                    start + (run.repeats - 1) * run.distance + bytes)
              << print(calls);
        }
      });
      ASSERT_EQ(next, region.element_count()) << print(calls);
      element_count += next;
    }
  }
  EXPECT_LT(2 * pattern_element_count, element_count);
}

TEST(NumberFormats, RoundTripEveryNarrowValue) {
  for (const DataType type : {DataType::f16, DataType::bf16, DataType::e4m3, DataType::e5m2, DataType::i8}) {
    const NumberFormat format = get_format(type);
    for (std::uint64_t bits = 0; bits < 2 * format.sign_mask(); ++bits) {
      if (!std::isnan(decode(format, bits))) {
        ASSERT_EQ(encode(format, decode(format, bits)), bits) << info(type).name;
      }
    }
  }
  EXPECT_EQ(largest_finite(get_format(DataType::f16)), 65504);
  EXPECT_EQ(largest_finite(get_format(DataType::e4m3)), 448);
  EXPECT_EQ(round_to(get_format(DataType::bf16), 257), 256);
}

}  // namespace
}  // namespace gemmfuzz
