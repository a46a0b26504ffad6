// Each call of cublas_v2.h, put in terms of a BlasCall or a copy.

#include "common/simulator/runtime/cublas/call.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"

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

cudaDataType scalars_of(cudaDataType arithmetic) { return arithmetic; }
cudaDataType scalars_of(cublasComputeType_t arithmetic) {
  return arithmetic == CUBLAS_COMPUTE_16F   ? CUDA_R_16F
         : arithmetic == CUBLAS_COMPUTE_64F ? CUDA_R_64F
         : arithmetic == CUBLAS_COMPUTE_32I ? CUDA_R_32I
                                            : CUDA_R_32F;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  cudaDeviceSynchronize();
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  *stream = handle->stream;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  handle->has_scalars_on_device = mode == CUBLAS_POINTER_MODE_DEVICE;
  return CUBLAS_STATUS_SUCCESS;
}
// It only allows less accuracy.
cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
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
  const cudaMemcpy3DParms box{nullptr,
                              {},
                              {const_cast<void*>(a), lda * bytes, 0, 0},
                              nullptr,
                              {},
                              {b, ldb * bytes, 0, 0},
                              {rows * bytes, static_cast<std::size_t>(cols), 1},
                              cudaMemcpyDefault};
  return enqueue(nullptr, code, copying(box, code)) || cudaStreamSynchronize(nullptr)
             ? CUBLAS_STATUS_MAPPING_ERROR
             : CUBLAS_STATUS_SUCCESS;
}
#define COURSE_COPIES(verb)                                                                        \
  cublasStatus_t cublas##verb##Matrix(int rows, int cols, int bytes, const void* a, int lda,       \
                                      void* b, int ldb) {                                          \
    return copy_matrix(rows, cols, bytes, a, lda, b, ldb, COURSE_CALLER);                          \
  }                                                                                                \
  cublasStatus_t cublas##verb##Vector(int n, int bytes, const void* from, int from_step, void* to, \
                                      int to_step) {                                               \
    return copy_matrix(1, n, bytes, from, from_step, to, to_step, COURSE_CALLER);                  \
  }
COURSE_COPIES(Set)
COURSE_COPIES(Get)

#define COURSE_SUBMIT(kind, ...) \
  return submit({handle, __func__, COURSE_CALLER, BlasCall::kind, __VA_ARGS__})
#define COURSE_PRODUCT(scalars, type_a, type_b, type_c, stride_a, stride_b, stride_c, is_list, \
                       count)                                                                  \
  COURSE_SUBMIT(kProduct, scalars, alpha, beta,                                                \
                matrix(a, type_a, m, k, lda, op_a, stride_a, is_list),                         \
                matrix(b, type_b, k, n, ldb, op_b, stride_b, is_list),                         \
                matrix(c, type_c, m, n, ldc, CUBLAS_OP_N, stride_c, is_list), count)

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

#define COURSE_MIXED(Arithmetic)                                                                 \
  cublasStatus_t cublasGemmEx(COURSE_SIM_GEMM_EX(void), Arithmetic how, cublasGemmAlgo_t) {      \
    COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, 0, 0, 0, false, 1);                  \
  }                                                                                              \
  cublasStatus_t cublasGemmBatchedEx(COURSE_SIM_GEMM_BATCHED_EX, Arithmetic how,                 \
                                     cublasGemmAlgo_t) {                                         \
    COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, 0, 0, 0, true, count);               \
  }                                                                                              \
  cublasStatus_t cublasGemmStridedBatchedEx(COURSE_SIM_GEMM_STRIDED_EX, Arithmetic how,          \
                                            cublasGemmAlgo_t) {                                  \
    COURSE_PRODUCT(scalars_of(how), type_a, type_b, type_c, stride_a, stride_b, stride_c, false, \
                   count);                                                                       \
  }
COURSE_MIXED(cublasComputeType_t)
COURSE_MIXED(cudaDataType)
