#include "fuzz/generator/case_generator.h"
#include "harness.h"
#include "model/contract.h"
#include "model/filter.h"
#include "support/units.h"

namespace gemmfuzz {
namespace {

TEST(CaseLine, OmitsDefaultsButNotTypeAndSizes) {
  EXPECT_EQ(print(parse_case("gemm m=4 lda=4 alpha=1 transb=N")), "gemm type=f32 m=4 n=1 k=1");
  EXPECT_EQ(print(parse_case("gemv type=f64 trans=T m=3 n=5 incx=-2")), "gemv type=f64 trans=T m=3 n=5 incx=-2");
}

TEST(CaseLine, IgnoresLetterCaseAndSpacing) {
  EXPECT_EQ(parse_case("  GEMM\tType = BF16  M=4 transA=t \r\n"), parse_case("gemm type=bf16 m=4 transa=T"));
  EXPECT_EQ(parse_case("gemm\u00A0m=4\u00A0"), parse_case("gemm m=4"));
}

TEST(CaseLine, RoundTripsGeneratedCases) {
  CaseGenerator generator(TargetClass::gpu, std::nullopt, {}, 11);
  int checked_count = 0;
  for (std::int64_t case_index = 0; case_index < 20'000; ++case_index) {
    const TestCase calls = generator.draw_case(case_index, static_cast<Profile>(case_index % 5));
    if (calls.empty()) continue;
    ASSERT_EQ(parse_case(print(calls)), calls) << print(calls);
    ++checked_count;
  }
  EXPECT_GT(checked_count, 15'000);
}

TEST(CaseLine, ErrorsNameFieldAndCorrection) {
  const auto get_error = [](const char* line) {
    return get_exception_message([&] { require_defined(parse_case(line)); });
  };
  EXPECT_THAT(get_error("gemm tranza=T"), AllOf(HasSubstr("tranza"), HasSubstr("did you mean transa")));
  EXPECT_THAT(get_error("gemm type=fp32"), AllOf(HasSubstr("type"), HasSubstr("f32")));
  EXPECT_THAT(get_error("gemm m=4x"), AllOf(HasSubstr("m cannot be"), HasSubstr("integer")));
  EXPECT_THAT(get_error("gemm m=99999999999999999999"), HasSubstr("m cannot be"));
  EXPECT_THAT(get_error("gemm m=1 m=2"), HasSubstr("twice"));
  EXPECT_THAT(get_error("gemv k=3"), HasSubstr("k does not apply"));
  EXPECT_THAT(get_error("gemm_strided m=4 batch=2 strideC=1"), HasSubstr("overlap"));
  EXPECT_THAT(get_error(" ; "), HasSubstr("empty"));
}

TEST(Filter, MatchesListsRangesAndRemainders) {
  const Filter filter = parse_filter("op=gemm,lt type=i8 k%4!=0 m>=64");
  EXPECT_TRUE(filter.matches(parse_call_line("gemm type=i8 m=64 k=129")));
  EXPECT_FALSE(filter.matches(parse_call_line("gemm type=i8 m=64 k=128")));
  EXPECT_FALSE(filter.matches(parse_call_line("gemm type=i8 m=63 k=129")));
  EXPECT_FALSE(filter.matches(parse_call_line("gemm_strided type=i8 m=64 k=129")));
  EXPECT_EQ(parse_filter(print(filter)), filter);
  EXPECT_THAT(get_exception_message([] { (void)parse_filter("type>f32"); }), HasSubstr("only = and !="));
}

TEST(Filter, MatchesExecutedAlgorithm) {
  const Filter filter = parse_filter("op=lt algo_id=13");
  EXPECT_TRUE(filter.matches(parse_call_line("lt"), "algo_id=13 custom=2"));
  EXPECT_FALSE(filter.matches(parse_call_line("lt"), "algo_id=66"));
}

TEST(Units, ParsesDurationsAndSizes) {
  EXPECT_EQ(parse_duration("10m"), 600);
  EXPECT_EQ(parse_bytes("1.5 GiB"), 3LL << 29);
  EXPECT_THAT(get_exception_message([] { parse_duration("-3s"); }), HasSubstr("not a duration"));
}

}  // namespace
}  // namespace gemmfuzz
