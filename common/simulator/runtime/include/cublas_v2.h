#pragma once

// This file declares the part of cuBLAS that the simulator computes on the CPU, so that a program
// can check its own kernel's results. It stands in for NVIDIA's header where the toolkit lacks it,
// and has the same symbols.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <library_types.h>

#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2

#define COURSE_SIM_STATUSES(X)          \
  X(CUBLAS_STATUS_SUCCESS, 0)           \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1)   \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3)      \
  X(CUBLAS_STATUS_INVALID_VALUE, 7)     \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8)     \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11)    \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13) \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14)   \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15)    \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16)
#define COURSE_SIM_STATUS(name, value) name = (value),
enum cublasStatus_t { COURSE_SIM_STATUSES(COURSE_SIM_STATUS) };

enum cublasOperation_t { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2 };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1 };
enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
};
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
};
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};

using cublasHandle_t = struct cublasContext*;  // NOLINT(readability-identifier-naming)

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetVector(int n, int bytes, const void* from, int from_step, void* to,
                               int to_step);
cublasStatus_t cublasGetVector(int n, int bytes, const void* from, int from_step, void* to,
                               int to_step);
cublasStatus_t cublasSetMatrix(int rows, int cols, int bytes, const void* a, int lda, void* b,
                               int ldb);
cublasStatus_t cublasGetMatrix(int rows, int cols, int bytes, const void* a, int lda, void* b,
                               int ldb);

// Each call's parameters, for elements of type T.
#define COURSE_SIM_PRODUCT \
  cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k
#define COURSE_SIM_GEMM(T)                                                                     \
  COURSE_SIM_PRODUCT, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, \
      T *c, int ldc
#define COURSE_SIM_GEMM_BATCHED(T)                                                            \
  COURSE_SIM_PRODUCT, const T *alpha, const T *const *a, int lda, const T *const *b, int ldb, \
      const T *beta, T *const *c, int ldc, int count
#define COURSE_SIM_GEMM_STRIDED(T)                                                         \
  COURSE_SIM_PRODUCT, const T *alpha, const T *a, int lda, long long stride_a, const T *b, \
      int ldb, long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count
#define COURSE_SIM_GEMM_EX(T)                                                                     \
  COURSE_SIM_PRODUCT, const T *alpha, const void *a, cudaDataType type_a, int lda, const void *b, \
      cudaDataType type_b, int ldb, const T *beta, void *c, cudaDataType type_c, int ldc
#define COURSE_SIM_GEMM_BATCHED_EX                                                           \
  COURSE_SIM_PRODUCT, const void *alpha, const void *const *a, cudaDataType type_a, int lda, \
      const void *const *b, cudaDataType type_b, int ldb, const void *beta, void *const *c,  \
      cudaDataType type_c, int ldc, int count
#define COURSE_SIM_GEMM_STRIDED_EX                                                         \
  COURSE_SIM_PRODUCT, const void *alpha, const void *a, cudaDataType type_a, int lda,      \
      long long stride_a, const void *b, cudaDataType type_b, int ldb, long long stride_b, \
      const void *beta, void *c, cudaDataType type_c, int ldc, long long stride_c, int count
#define COURSE_SIM_GEMV(T)                                                                        \
  cublasHandle_t handle, cublasOperation_t op, int m, int n, const T *alpha, const T *a, int lda, \
      const T *x, int incx, const T *beta, T *y, int incy
#define COURSE_SIM_GEAM(T)                                                             \
  cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, \
      const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc

#define COURSE_SIM_GEMMS(letter, T)                                       \
  cublasStatus_t cublas##letter##gemm(COURSE_SIM_GEMM(T));                \
  cublasStatus_t cublas##letter##gemmBatched(COURSE_SIM_GEMM_BATCHED(T)); \
  cublasStatus_t cublas##letter##gemmStridedBatched(COURSE_SIM_GEMM_STRIDED(T));
#define COURSE_SIM_BLAS(letter, T)                                                              \
  COURSE_SIM_GEMMS(letter, T)                                                                   \
  cublasStatus_t cublas##letter##gemv(COURSE_SIM_GEMV(T));                                      \
  cublasStatus_t cublas##letter##geam(COURSE_SIM_GEAM(T));                                      \
  cublasStatus_t cublas##letter##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, \
                                      int incx, T* y, int incy);                                \
  cublasStatus_t cublas##letter##scal(cublasHandle_t handle, int n, const T* alpha, T* x,       \
                                      int incx);                                                \
  cublasStatus_t cublas##letter##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y, \
                                      int incy);                                                \
  cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T* x, int incx,        \
                                     const T* y, int incy, T* result);                          \
  cublasStatus_t cublas##letter##nrm2(cublasHandle_t handle, int n, const T* x, int incx,       \
                                      T* result);                                               \
  cublasStatus_t cublas##letter##asum(cublasHandle_t handle, int n, const T* x, int incx,       \
                                      T* result);
COURSE_SIM_BLAS(S, float)
COURSE_SIM_BLAS(D, double)
COURSE_SIM_GEMMS(H, __half)

cublasStatus_t cublasSgemmEx(COURSE_SIM_GEMM_EX(float));

cublasStatus_t cublasGemmEx(COURSE_SIM_GEMM_EX(void), cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmBatchedEx(COURSE_SIM_GEMM_BATCHED_EX, cublasComputeType_t,
                                   cublasGemmAlgo_t);
cublasStatus_t cublasGemmStridedBatchedEx(COURSE_SIM_GEMM_STRIDED_EX, cublasComputeType_t,
                                          cublasGemmAlgo_t);

}  // extern "C"

// Older programs name the arithmetic by a cudaDataType.
inline cublasComputeType_t course_sim_compute_type(cudaDataType type) {
  return type == CUDA_R_16F   ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_64F ? CUBLAS_COMPUTE_64F
         : type == CUDA_R_32I ? CUBLAS_COMPUTE_32I
                              : CUBLAS_COMPUTE_32F;
}
inline cublasStatus_t cublasGemmEx(COURSE_SIM_GEMM_EX(void), cudaDataType how,
                                   cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb, beta, c,
                      type_c, ldc, course_sim_compute_type(how), algorithm);
}
inline cublasStatus_t cublasGemmBatchedEx(COURSE_SIM_GEMM_BATCHED_EX, cudaDataType how,
                                          cublasGemmAlgo_t algorithm) {
  return cublasGemmBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb,
                             beta, c, type_c, ldc, count, course_sim_compute_type(how), algorithm);
}
inline cublasStatus_t cublasGemmStridedBatchedEx(COURSE_SIM_GEMM_STRIDED_EX, cudaDataType how,
                                                 cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, stride_a, b,
                                    type_b, ldb, stride_b, beta, c, type_c, ldc, stride_c, count,
                                    course_sim_compute_type(how), algorithm);
}
