// This file defines each function of cublas_v2.h in terms of a BlasCall or a copy.

#include "common/simulator/runtime/copies.hpp"
#include "common/simulator/runtime/cublas/call.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/include/cublasLt.h"

using namespace course::sim;

namespace {

Operand matrix(const void* data, cudaDataType type, int rows, int cols, int pitch,
               cublasOperation_t op = CUBLAS_OP_N, long long stride = 0, bool is_list = false) {
  return {{data, type, rows, cols, pitch, op != CUBLAS_OP_N}, stride, is_list};
}
Operand row(const void* data, cudaDataType type, int n, int step) {
  return matrix(data, type, 1, n, step);
}
Operand column(const void* data, cudaDataType type, int n, int step) {
  return matrix(data, type, n, 1, step, CUBLAS_OP_T);
}

cudaDataType scalars_of(cublasComputeType_t arithmetic) {
  switch (arithmetic) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUDA_R_32I;
    default:
      return CUDA_R_32F;
  }
}

// The result is the name that the program uses, without the "_v2" that the header adds.
std::string name_in_source(std::string_view symbol) {
  return std::string(symbol.substr(0, symbol.find("_v2")));
}

template <class Change>
cublasStatus_t with_handle(cublasHandle_t handle, Change change) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  change();
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  cudaDeviceSynchronize();
  return with_handle(handle, [&] { delete handle; });
}
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return with_handle(handle, [&] { handle->stream = stream; });
}
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return with_handle(handle, [&] { *stream = handle->stream; });
}
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return with_handle(handle,
                     [&] { handle->has_scalars_on_device = mode == CUBLAS_POINTER_MODE_DEVICE; });
}
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return with_handle(handle, [&] {
    *mode = handle->has_scalars_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST;
  });
}
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return with_handle(handle, [&] { handle->math = mode; });
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return with_handle(handle, [&] { *mode = handle->math; });
}
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/,
                                  std::size_t /*bytes*/) {
  return with_handle(handle, [] {});  // The CPU needs no workspace.
}
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return cublasCreate(reinterpret_cast<cublasHandle_t*>(handle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy(reinterpret_cast<cublasHandle_t>(handle));
}

const char* cublasGetStatusName(cublasStatus_t status) {
#define COURSE_NAME(name, value) \
  case name:                     \
    return #name;
  switch (status) { COURSE_SIM_STATUSES(COURSE_NAME) }
  return "unknown status";
}
const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

static cublasStatus_t copy_matrix(std::size_t rows, int cols, int bytes, const void* a,
                                  std::size_t lda, void* b, std::size_t ldb, Code code) {
  const cudaMemcpy3DParms box =
      box_of_rows(b, ldb * bytes, a, lda * bytes, rows * bytes, cols, cudaMemcpyDefault);
  return copy_memory(box, nullptr, code) || cudaStreamSynchronize(nullptr)
             ? CUBLAS_STATUS_MAPPING_ERROR
             : CUBLAS_STATUS_SUCCESS;
}
#define COURSE_COPIES(verb)                                                                        \
  cublasStatus_t cublas##verb##Matrix(int rows, int cols, int bytes, const void* a, int lda,       \
                                      void* b, int ldb) {                                          \
    return copy_matrix(rows, cols, bytes, a, lda, b, ldb, host_caller());                          \
  }                                                                                                \
  cublasStatus_t cublas##verb##Vector(int n, int bytes, const void* from, int from_step, void* to, \
                                      int to_step) {                                               \
    return copy_matrix(1, n, bytes, from, from_step, to, to_step, host_caller());                  \
  }
COURSE_COPIES(Set)
COURSE_COPIES(Get)

#define COURSE_SUBMIT(kind, ...) \
  return submit({handle, name_in_source(__func__), host_caller(), BlasCall::kind, __VA_ARGS__})
#define COURSE_PRODUCT(scalars, type_a, type_b, type_c, stride_a, stride_b, stride_c, is_list, \
                       count)                                                                  \
  COURSE_SUBMIT(kProduct, scalars, alpha, beta,                                                \
                matrix(a, type_a, m, k, lda, op_a, stride_a, is_list),                         \
                matrix(b, type_b, k, n, ldb, op_b, stride_b, is_list),                         \
                matrix(c, type_c, m, n, ldc, CUBLAS_OP_N, stride_c, is_list), count,           \
                std::is_same_v<decltype(alpha), const void*>)

#define COURSE_GEMMS(letter, T, type)                                                   \
  cublasStatus_t cublas##letter##gemm(COURSE_SIM_GEMM(T)) {                             \
    COURSE_PRODUCT(type, type, type, type, 0, 0, 0, false, 1);                          \
  }                                                                                     \
  cublasStatus_t cublas##letter##gemmBatched(COURSE_SIM_GEMM_BATCHED(T)) {              \
    COURSE_PRODUCT(type, type, type, type, 0, 0, 0, true, count);                       \
  }                                                                                     \
  cublasStatus_t cublas##letter##gemmStridedBatched(COURSE_SIM_GEMM_STRIDED(T)) {       \
    COURSE_PRODUCT(type, type, type, type, stride_a, stride_b, stride_c, false, count); \
  }

#define COURSE_BLAS(letter, T, type)                                                            \
  COURSE_GEMMS(letter, T, type)                                                                 \
  cublasStatus_t cublas##letter##gemv(COURSE_SIM_GEMV(T)) {                                     \
    if (op != CUBLAS_OP_N) std::swap(m, n);                                                     \
    COURSE_SUBMIT(kProduct, type, alpha, beta, matrix(a, type, m, n, lda, op),                  \
                  column(x, type, n, incx), column(y, type, m, incy));                          \
  }                                                                                             \
  cublasStatus_t cublas##letter##geam(COURSE_SIM_GEAM(T)) {                                     \
    COURSE_SUBMIT(kSum, type, alpha, beta, matrix(a, type, m, n, lda, op_a),                    \
                  matrix(b, type, m, n, ldb, op_b), matrix(c, type, m, n, ldc));                \
  }                                                                                             \
  cublasStatus_t cublas##letter##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, \
                                      int incx, T* y, int incy) {                               \
    COURSE_SUBMIT(kSum, type, alpha, nullptr, row(x, type, n, incx), row(y, type, n, incy),     \
                  row(y, type, n, incy));                                                       \
  }                                                                                             \
  cublasStatus_t cublas##letter##scal(cublasHandle_t handle, int n, const T* alpha, T* x,       \
                                      int incx) {                                               \
    COURSE_SUBMIT(kScale, type, alpha, nullptr, row(x, type, n, incx), row(x, type, n, incx),   \
                  row(x, type, n, incx));                                                       \
  }                                                                                             \
  cublasStatus_t cublas##letter##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y, \
                                      int incy) {                                               \
    COURSE_SUBMIT(kScale, type, nullptr, nullptr, row(x, type, n, incx), row(x, type, n, incx), \
                  row(y, type, n, incy));                                                       \
  }                                                                                             \
  cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T* x, int incx,        \
                                     const T* y, int incy, T* result) {                         \
    COURSE_SUBMIT(kDot, type, nullptr, nullptr, row(x, type, n, incx), row(y, type, n, incy),   \
                  row(result, type, 1, 1));                                                     \
  }                                                                                             \
  cublasStatus_t cublas##letter##nrm2(cublasHandle_t handle, int n, const T* x, int incx,       \
                                      T* result) {                                              \
    COURSE_SUBMIT(kNorm, type, nullptr, nullptr, row(x, type, n, incx), row(x, type, n, incx),  \
                  row(result, type, 1, 1));                                                     \
  }                                                                                             \
  cublasStatus_t cublas##letter##asum(cublasHandle_t handle, int n, const T* x, int incx,       \
                                      T* result) {                                              \
    COURSE_SUBMIT(kMagnitudes, type, nullptr, nullptr, row(x, type, n, incx),                   \
                  row(x, type, n, incx), row(result, type, 1, 1));                              \
  }
COURSE_BLAS(S, float, CUDA_R_32F)
COURSE_BLAS(D, double, CUDA_R_64F)
COURSE_GEMMS(H, __half, CUDA_R_16F)

cublasStatus_t cublasSgemmEx(COURSE_SIM_GEMM_EX(float)) {
  COURSE_PRODUCT(CUDA_R_32F, type_a, type_b, type_c, 0, 0, 0, false, 1);
}

cublasStatus_t cublasGemmEx(COURSE_SIM_GEMM_EX(void), cublasComputeType_t how,
                            cublasGemmAlgo_t /*algorithm*/) {
  COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, 0, 0, 0, false, 1);
}
cublasStatus_t cublasGemmBatchedEx(COURSE_SIM_GEMM_BATCHED_EX, cublasComputeType_t how,
                                   cublasGemmAlgo_t /*algorithm*/) {
  COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, 0, 0, 0, true, count);
}
cublasStatus_t cublasGemmStridedBatchedEx(COURSE_SIM_GEMM_STRIDED_EX, cublasComputeType_t how,
                                          cublasGemmAlgo_t /*algorithm*/) {
  COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, stride_a, stride_b, stride_c, false,
                 count);
}

// Programs often offer cuBLASLt as one of several choices, so these functions must link. A program
// with any other cuBLASLt function is refused when it is linked.
#define COURSE_REFUSE_BLAS(name)                      \
  extern "C" cublasStatus_t name() {                  \
    const ApiLock lock;                               \
    refuse_unsupported("`" #name "`", host_caller()); \
    return CUBLAS_STATUS_NOT_SUPPORTED;               \
  }
COURSE_REFUSE_BLAS(cublasLtMatmul)
COURSE_REFUSE_BLAS(cublasLtMatmulAlgoGetHeuristic)
COURSE_REFUSE_BLAS(cublasLtMatmulDescCreate)
COURSE_REFUSE_BLAS(cublasLtMatmulDescDestroy)
COURSE_REFUSE_BLAS(cublasLtMatmulDescSetAttribute)
COURSE_REFUSE_BLAS(cublasLtMatmulPreferenceCreate)
COURSE_REFUSE_BLAS(cublasLtMatmulPreferenceDestroy)
COURSE_REFUSE_BLAS(cublasLtMatmulPreferenceSetAttribute)
COURSE_REFUSE_BLAS(cublasLtMatrixLayoutCreate)
COURSE_REFUSE_BLAS(cublasLtMatrixLayoutDestroy)
COURSE_REFUSE_BLAS(cublasLtMatrixLayoutSetAttribute)
