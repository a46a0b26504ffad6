#pragma once

// The chapters on convolution share these modes, which work on the user's own files.

#include <string>

#include "common/runner/chapter.hpp"

namespace course {

// A mode uses one of these steps, unless --step names another.
struct UsualSteps {
  std::string on_gpu, on_cpu;
};

// The modes' arguments are, in order: `--input X.npy --weight W.npy --out Y.npy`, `IN OUT --filter
// NAME`, and `--explain`.
Mode own_tensors(const UsualSteps& usual);
Mode filtered_picture(const UsualSteps& usual);
Mode explanation(int (*explain)(const Chapter&));

}  // namespace course
