// This file makes the baseline step that multiplies matrices with OpenBLAS.

#include <dlfcn.h>

#include <cstdlib>

#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/support/host.hpp"

namespace course {
namespace {

// OpenBLAS picks its kernels by the processor's model number. For a model that it does not know, it
// takes its slowest kernels, which would make our steps look too good. So this function picks the
// kernels by instruction set. OpenBLAS reads that choice while it loads, so it is loaded here and
// not linked.
void* load_openblas() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 1);
  } else if (__builtin_cpu_supports("avx2")) {
    setenv("OPENBLAS_CORETYPE", __builtin_cpu_is("amd") ? "Zen" : "Haswell", 1);
  }
#endif
  return dlopen("libopenblas.so.0", RTLD_NOW);
}

}  // namespace

Step openblas_gemm(Where where) {
  static void* const library = load_openblas();
  Step step{.name = "openblas",
            .where = where,
            .role = kBaseline,
            .idea = "OpenBLAS on as many threads",
            .limits = {.huge = true},
            .needs = {installed("OpenBLAS", library != nullptr)}};
  if (!library) return step;

  using Sgemm =
      void(int order, int op_a, int op_b, int m, int n, int k, float alpha, const float* a, int lda,
           const float* b, int ldb, float beta, float* c, int ldc);
  const auto sgemm = reinterpret_cast<Sgemm*>(dlsym(library, "cblas_sgemm"));
  const auto use_threads =
      reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"));
  const int threads = where == kCpu ? 1 : cpu_threads();
  step.call = Gemm::bind([=](const float* a, const float* b, float* c, int m, int n, int k) {
    // These are the values of CBLAS's enums.
    constexpr int kRowMajor = 101, kNoTranspose = 111;
    use_threads(threads);
    sgemm(kRowMajor, kNoTranspose, kNoTranspose, m, n, k, 1, a, k, b, n, 0, c, n);
  });
  return step;
}

}  // namespace course
