#pragma once

// These steps call the vendors' matrix products, as baselines for our own steps. A step whose
// library is not installed is skipped.

#include "common/harness/step.hpp"

namespace course {

Step openblas_gemm(Where where);  // `where` is kCpu or kAllCores.
Step cublas_gemm();               // This one uses strict FP32.
Step cublas_tf32();               // This one may use tensor cores, in plain TF32.

}  // namespace course
