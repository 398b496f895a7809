// A step that is refused ends its call with that status.

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <vector>

#define TRY(step) \
  if (const cublasStatus_t refusal = (step)) return refusal

template <typename Setter, typename Object, typename Name, typename Value>
cublasStatus_t set(Setter setter, Object object, Name name, Value value) {
  return setter(object, name, &value, sizeof value);
}

inline bool is_wrong(cublasStatus_t status, const std::vector<cublasStatus_t>& allowed) {
  if (std::count(allowed.begin(), allowed.end(), status) > 0) return false;
  std::printf("expected %s, got %s\n", cublasGetStatusName(allowed[0]), cublasGetStatusName(status));
  return true;
}
