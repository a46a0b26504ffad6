#pragma once

// This file gives the baselines their cuBLAS handle, and checks cuBLAS's error codes. cuBLAS comes
// with the CUDA Toolkit, so the gpu build always has it.

#include "common/device/check.hpp"

#ifndef COURSE_SIMULATED

#include <cublas_v2.h>

#include <cstdlib>

namespace course {

inline void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

inline cublasHandle_t cublas_handle() {
  static const cublasHandle_t handle = [] {
    // This variable would override each step's own choice between FP32 and the less exact TF32.
    unsetenv("NVIDIA_TF32_OVERRIDE");
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    return made;
  }();
  return handle;
}

}  // namespace course

#endif
