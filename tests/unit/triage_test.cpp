#include <fmt/format.h>

#include <sstream>

#include "fuzz/generator/case_generator.h"
#include "harness.h"
#include "triage/diagnosis.h"
#include "triage/log_reader.h"

namespace gemmfuzz {
namespace {

Diagnosis diagnose_text(const std::string& text) {
  std::istringstream log(text);
  return diagnose(read_log(log), {});
}

struct LogSample {
  const char *log, *verdict, *first_call;
};

constexpr auto kLogSamples = std::to_array<LogSample>({
    {"InternalError: Blas GEMM launch failed : a.shape=(24, 700), b.shape=(24, 90), m=700, n=90, k=24\n [[node = "
     "MatMul[T=DT_HALF]]",
     "not_run", "gemm type=f16 transb=T m=90 n=700 k=24"},
    {"Blas xGEMMStridedBatched launch failed : a.shape=[6,10,20], b.shape=[1,30,20], m=10, n=30, k=20, batch_size=6\n0 "
     "successful operations.",
     "not_run", "gemm_strided type=f32 transa=T m=30 n=10 k=20 batch=6 strideA=0"},
    {"Blas xGEMV launch failed : a.shape=[1,5000,7], b.shape=[1,7,1], m=5000, n=1, k=7 [Op:MatMul]", "not_run",
     "gemv type=f32 trans=T m=7 n=5000"},
    {"Blas xGEMV launch failed : a.shape=[1,7,5000], b.shape=[1,7,1], m=5000, n=1, k=7", "not_run",
     "gemv type=f32 m=5000 n=7"},
    {"Blas SGEMM launch failed : m=400, n=12, k=8\n [[node grads/Conv2DBackpropInput]]", "not_run",
     "gemm type=f32 transa=T m=12 n=400 k=8"},
    {"failed to create cublas handle: CUBLAS_STATUS_ALLOC_FAILED\nBlas GEMV launch failed:  m=4, n=9", "environment",
     "gemv type=f32 m=4 n=9"},
    {"CUDA error: CUBLAS_STATUS_INTERNAL_ERROR when calling cublasLtMatmul with transpose_mat1 1 transpose_mat2 0 m "
     "768 n 130 k 3072 mat1_ld 3072 mat2_ld 3080 "
     "result_ld 768 abcType 14 computeType 68 scaleType 0",
     "not_run", "lt type=bf16 transa=T m=768 n=130 k=3072 epilogue=bias ldb=3080"},
    {"CUBLAS_STATUS_NOT_SUPPORTED when calling cublasLtMatmul with transpose_mat1 0 transpose_mat2 1 m 32 n 40 k 48 "
     "mat1_ld 32 mat2_ld 40 result_ld 32 abType 3 "
     "cType 10 computeType 72 scaleType 10",
     "unsupported", "lt type=i8 transb=T m=32 n=40 k=48"},
    {"Validator,PT_VERSION,2.6.0\nGemmStridedBatchedTunableOp_BFloat16_TN,tn_64_96_32_B_12_ld_40_32_64,Default,0.01",
     "not_run", "gemm_strided type=bf16 transa=T m=64 n=96 k=32 batch=12 lda=40"},
    {"I! cuBLAS (v12.4.5) function cublasStatus_t cublasDgemv_v2(cublasHandle_t, int) called:\ni!  trans: "
     "type=cublasOperation_t; val=CUBLAS_OP_T(1)\n"
     "i!  m: type=int; val=50\ni!  n: type=int; val=60\ni!  lda: type=int; val=40\ni!  incx: type=int; val=1\ni!  "
     "incy: type=int; val=2\n",
     "caller", "gemv type=f64 trans=T m=50 n=60 lda=40 incy=2"},
    {"[2026-01-01 00:00:00][cublasLt][7][Trace][cublasLtMatmul] Adesc=[type=R_16F rows=48 cols=16 ld=48] "
     "Bdesc=[type=R_16F rows=48 cols=24 ld=56] "
     "Cdesc=[type=R_32F rows=16 cols=24 ld=16] Ddesc=[type=R_32F rows=16 cols=24 ld=16] "
     "computeDesc=[computeType=COMPUTE_32F scaleType=R_32F transa=OP_T "
     "epilogue=EPILOGUE_RELU] beta=1 outOfPlace=0",
     "not_run", "lt type=f16 out=f32 transa=T m=16 n=24 k=48 epilogue=relu ldb=56 beta=1"},
    {"%d = bf16[4,100,60]{2,1,0} dot(bf16[4,100,30]{2,1,0} %a, bf16[4,60,30]{2,1,0} %b), lhs_batch_dims={0}, "
     "lhs_contracting_dims={2}, rhs_batch_dims={0}, "
     "rhs_contracting_dims={2}",
     "not_run", "gemm_strided type=bf16 transa=T m=60 n=100 k=30 batch=4"},
    {"Called Stream::ThenBlasGemm(transa=NoTranspose, transb=NoTranspose, m=70, n=8, k=9, alpha=1, a=0x1, lda=70, "
     "b=0x2, ldb=9, beta=0, c=0x3, ldc=8)",
     "caller", "gemm type=f32 m=70 n=8 k=9 ldc=8"},
    {" ** On entry to DGEMM  parameter number 10 had an illegal value", "caller", ""},
    {"[cublasLt][7][Error][cublasLtMatmul] Leading dimension must be at least 8.", "caller", ""},
    {"RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasDgemm( handle, opa)`", "need_more",
     ""},
    {"CUBLAS_STATUS_ALLOC_FAILED when calling `cublasDgemm( handle, opa)`\nlater: CUDA out of memory", "need_more", ""},
    {"x.cu:9: f: block: [0,0,0], thread: [3,0,0] Assertion `i < n` failed.\nCUBLAS_STATUS_EXECUTION_FAILED",
     "environment", ""},
    {"nvrtc: error: invalid value for --gpu-architecture (-arch)", "environment", ""},
    {"epoch 3: loss 0.25", "need_more", ""},
});

void expect_diagnosis(const std::string& log, const LogSample& sample) {
  const Diagnosis diagnosis = diagnose_text(log);
  EXPECT_EQ(to_string(diagnosis.conclusion), sample.verdict) << log;
  EXPECT_EQ(diagnosis.calls.empty() ? "" : print(diagnosis.calls.front().call), sample.first_call) << log;
}

TEST(Triage, ParsesEachFormatWithWrappingAndPrefixes) {
  for (const LogSample& sample : kLogSamples) {
    expect_diagnosis(sample.log, sample);
    for (const std::size_t width : {37U, 64U, 80U, 500U}) {
      std::string pasted;
      std::istringstream lines(sample.log);
      for (std::string line; std::getline(lines, line);) {
        for (std::size_t start = 0; start < line.size(); start += width)
          pasted += "[rank3]: 2026-05-06 07:08:09.123 \x1b[31m" + line.substr(start, width) + "\x1b[0m\r\n";
      }
      expect_diagnosis(pasted + pasted, sample);
    }
  }
}

TEST(Triage, AcceptsLogTruncatedAtAnyOffset) {
  for (const LogSample& sample : kLogSamples) {
    const std::string log = sample.log;
    for (std::size_t length = 0; length < log.size(); ++length)
      EXPECT_EQ(get_exception_message([&] { diagnose_text(log.substr(0, length)); }), "") << log.substr(0, length);
  }
}

TEST(Triage, ListsCandidatesAndAssumedKeysForAmbiguousCall) {
  const Diagnosis diagnosis =
      diagnose_text("Blas GEMM launch failed : a.shape=(8, 8), b.shape=(8, 5), m=8, n=5, k=8 [T=DT_FLOAT]");
  ASSERT_THAT(diagnosis.calls, SizeIs(2));
  EXPECT_EQ(print(diagnosis.calls[1].call), "gemm type=f32 transb=T m=5 n=8 k=8");
  EXPECT_THAT(diagnosis.calls[0].assumed, ElementsAre("transb"));
}

TEST(Triage, NamesTheArgumentOrTheVariablesToSet) {
  EXPECT_EQ(diagnose_text(kLogSamples[12].log).summary, "ldc=8, must be at least m=70");
  EXPECT_THAT(diagnose_text(kLogSamples[13].log).summary, HasSubstr("is ldb"));
  EXPECT_THAT(diagnose_text(kLogSamples[15].log).next_step, HasSubstr("CUBLAS_LOGINFO_DBG=1"));
}

TEST(Triage, FindsEveryCallOfALongLog) {
  CaseGenerator generator(TargetClass::blas, Profile::small,
                          parse_filter("op=gemm type=f32 m>0 n>0 k>0 transa!=C transb!=C"), 1);
  std::vector<std::string> expected;
  std::string log;
  for (std::int64_t case_index = 0; case_index < 3000; ++case_index) {
    const Call call = generator.draw_case(case_index).at(0);
    const char a = "nt"[static_cast<int>(call.transa)];
    const char b = "nt"[static_cast<int>(call.transb)];
    log += fmt::format("{}\nGemmTunableOp_float_NN,{}{}_{}_{}_{}_ld_{}_{}_{},Default,1\n", std::string(5000, '.'), a, b,
                       call.m, call.n, call.k, call.lda, call.ldb, call.ldc);
    const std::string line =
        print(parse_case(fmt::format("gemm transa={} transb={} m={} n={} k={} lda={} ldb={} ldc={}", a, b, call.m,
                                     call.n, call.k, call.lda, call.ldb, call.ldc)));
    if (!std::ranges::contains(expected, line)) expected.push_back(line);
  }
  std::vector<std::string> found;
  for (const CandidateCall& candidate : diagnose_text(log).calls) found.push_back(print(candidate.call));
  EXPECT_EQ(found, expected);
}

TEST(Triage, ReadsPastALongLineAndARunOfNulBytes) {
  for (const std::string& noise : {std::string(9 << 20, 'x'), std::string(3 << 20, '\0')}) {
    expect_diagnosis("epoch 1: the loss is 0.25\n" + noise + "\n" + kLogSamples[0].log, kLogSamples[0]);
    expect_diagnosis(fmt::format("{0}{1} {0}", noise, kLogSamples[0].log), kLogSamples[0]);
  }
}

TEST(Triage, RejectsBinaryInputAndOutOfRangeSize) {
  EXPECT_THAT(get_exception_message([] { diagnose_text(std::string("a\0b", 3)); }), HasSubstr("binary"));
  EXPECT_THAT(get_exception_message([] { diagnose_text("\nBlas GEMV launch failed:  m=99999999999999999999, n=1"); }),
              HasSubstr("line 2 of the log: m cannot be"));
}

}  // namespace
}  // namespace gemmfuzz
