#pragma once

// These steps are the baselines with which our transposes are compared.

#include "common/harness/step.hpp"

namespace course {

// A plain copy moves the same bytes as a transpose, but leaves them in order. So no transpose
// should be faster. `where` is kAllCores or kGpu.
Step plain_copy(Where where);

Step cublas_transpose();

}  // namespace course
