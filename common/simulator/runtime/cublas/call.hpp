#pragma once

// This file describes one cuBLAS call. The simulator computes such a call on the CPU. But the call
// is checked and ordered like a kernel, and it can be captured into a graph.

#include "common/simulator/memory/region.hpp"
#include "common/simulator/runtime/cublas/matrices.hpp"
#include "common/simulator/runtime/include/cublas_v2.h"

struct cublasContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
  bool has_scalars_on_device = false;
  // The mode only permits less accuracy, so it is ignored.
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
};

namespace course::sim {

struct Operand : Matrix {
  std::ptrdiff_t stride = 0;  // The matrices of a batch lie this many elements apart.
  bool is_list = false;  // If this is set, `data` is an array of pointers to the batch's matrices.
};

struct BlasCall {
  enum Kind {
    kProduct,  // gemm and gemv are of this kind.
    kSum,      // geam and axpy are of this kind.
    kScale,    // scal and copy are of this kind.
    kDot,      // This kind and the next two leave one number in C.
    kNorm,
    kMagnitudes,  // asum adds up absolute values.
  };

  cublasHandle_t handle;
  std::string name;
  Code code;
  Kind kind;
  cudaDataType scalar_type;
  const void *alpha, *beta;  // A null pointer stands for the factor 1.
  Operand a, b, c;
  int count = 1;  // The batch has this many matrices.
  // This is true if alpha and beta are void*, whose type no compiler has checked.
  bool has_untyped_scalars = false;
};

// This function reports arguments that cuBLAS would refuse, and scalars that it would misread.
cublasStatus_t check_arguments(const BlasCall& call);

cublasStatus_t submit(const BlasCall& call);

}  // namespace course::sim
