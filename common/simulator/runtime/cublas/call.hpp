#pragma once

// A cuBLAS call is checked and ordered as a kernel is, and can be captured into a graph.

#include "common/simulator/memory/region.hpp"
#include "common/simulator/runtime/cublas/matrices.hpp"
#include "common/simulator/runtime/include/cublas_v2.h"

struct cublasContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
  bool has_scalars_on_device = false;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;  // It only allows less accuracy.
};

namespace course::sim {

struct Operand : Matrix {
  std::ptrdiff_t stride = 0;  // From one matrix of a batch to the next.
  bool is_list = false;       // If so, `data` is an array of pointers to them instead.
};

struct BlasCall {
  enum Kind {
    kProduct,
    kSum,
    kScale,
    kDot,
    kNorm,
    kMagnitudes
  };  // The last three leave one number in C.

  cublasHandle_t handle;
  std::string name;
  Code code;
  Kind kind;
  cudaDataType scalar_type;
  const void *alpha, *beta;  // Null stands for 1.
  Operand a, b, c;
  int count = 1;
  bool has_untyped_scalars = false;  // Then the compiler has not checked their type.
};

// Reports what cuBLAS would refuse, and scalars that it would misread.
cublasStatus_t check_arguments(const BlasCall& call);

cublasStatus_t submit(const BlasCall& call);

}  // namespace course::sim
