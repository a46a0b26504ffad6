#pragma once

#include "common/harness/step.hpp"

namespace course {

// What a transpose would cost if nothing had to change places.
Step plain_copy(Where where);  // kAllCores or kGpu

Step cublas_transpose();

}  // namespace course
