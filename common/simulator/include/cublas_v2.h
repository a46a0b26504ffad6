#pragma once

// cuBLAS's common calls, computed on the CPU: something to compare one's own kernel with.

#if !defined(COURSE_SIM_PROGRAM) && !defined(__NVCC__)
#error "the simulator cannot run cuBLAS in an exercise or a step; write the kernel yourself"
#endif

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#ifndef __NVCC__
enum cudaDataType_t {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14,
};
using cudaDataType = cudaDataType_t;
#endif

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
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};

using cublasHandle_t = struct cublasContext*;
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

// Shared headers often make such a handle, whether the program uses it or not.
using cublasLtHandle_t = struct cublasLtContext*;
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);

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

// The arithmetic is named by a cublasComputeType_t or, in older programs, by a cudaDataType.
#define COURSE_SIM_MIXED(Arithmetic)                                                            \
  cublasStatus_t cublasGemmEx(COURSE_SIM_GEMM_EX(void), Arithmetic, cublasGemmAlgo_t);          \
  cublasStatus_t cublasGemmBatchedEx(COURSE_SIM_GEMM_BATCHED_EX, Arithmetic, cublasGemmAlgo_t); \
  cublasStatus_t cublasGemmStridedBatchedEx(COURSE_SIM_GEMM_STRIDED_EX, Arithmetic,             \
                                            cublasGemmAlgo_t);
COURSE_SIM_MIXED(cublasComputeType_t)
COURSE_SIM_MIXED(cudaDataType)
