// This file makes the two baseline steps of a transpose: a plain copy, and cuBLAS.

#include "common/operations/transpose/baselines.hpp"

#include <algorithm>
#include <cstring>

#include "common/device/cublas.hpp"
#include "common/operations/transpose/problem.hpp"
#include "common/support/host.hpp"

namespace course {

Step plain_copy(Where where) {
  const auto copy = [where, threads = cpu_threads()](const Operands& x) {
    const std::size_t bytes = x.problem->extents(x.shape).output.bytes();
    if (where == kGpu) {
      check(cudaMemcpyAsync(x.output, x.inputs[0], bytes, cudaMemcpyDeviceToDevice), "the copy");
      return;
    }
    const std::size_t share = bytes / threads + 1;
#pragma omp parallel for
    for (std::size_t first = 0; first < bytes; first += share) {
      std::memcpy(static_cast<char*>(x.output) + first,
                  static_cast<const char*>(x.inputs[0]) + first, std::min(share, bytes - first));
    }
  };
  return {.name = where == kGpu ? "copy" : "memcpy",
          .where = where,
          .role = kCeiling,
          .call = copy,
          .idea = "the same bytes, left in order: the ceiling",
          .limits = {.huge = true}};
}

Step cublas_transpose() {
  Step step{
      .name = "cublas", .role = kBaseline, .idea = "NVIDIA's cublasSgeam", .needs = {real_gpu()}};
#ifndef COURSE_SIMULATED
  step.call = Transpose::bind([](const float* in, float* out, int rows, int cols) {
    const float one = 1, zero = 0;
    check(cublasSgeam(cublas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols, &zero,
                      out, rows, out, rows));
  });
#endif
  return step;
}

}  // namespace course
