#pragma once

// This stands in for NVIDIA's header where the toolkit lacks it. The simulator cannot run cuBLASLt,
// but shared headers often make a handle, whether the program uses it or not.

#include "cublas_v2.h"

using cublasLtHandle_t = struct cublasLtContext*;

extern "C" cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle);
extern "C" cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);
