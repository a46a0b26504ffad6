// Makes a step's row-major GEMM into torch.ops.course.mm. Compile with -DGEMM=its_name.

#include <ATen/ATen.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <algorithm>
#include <climits>

void GEMM(const float* a, const float* b, float* c, int m, int n, int k);

static at::Tensor mm(const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK(a.dim() == 2 && b.dim() == 2 && a.size(1) == b.size(0), "cannot multiply ", a.sizes(),
              " by ", b.sizes());
  TORCH_CHECK(a.dtype() == at::kFloat && b.dtype() == at::kFloat, "both must be float32");
  TORCH_CHECK(a.device() == b.device(), "both must be on one GPU");
  const int64_t m = a.size(0), n = b.size(1), k = a.size(1);
  TORCH_CHECK(std::max({m * k, k * n, m * n}) < INT_MAX, "the steps index with int");
  if (m == 0 || n == 0 || k == 0) return at::zeros({m, n}, a.options());

  const c10::cuda::CUDAGuard on_their_gpu(a.device());
  TORCH_CHECK(c10::cuda::getCurrentCUDAStream() == c10::cuda::getDefaultCUDAStream(),
              "the steps launch on the default stream");
  const at::Tensor dense_a = a.contiguous(), dense_b = b.contiguous();
  at::Tensor c = at::empty({m, n}, a.options());
  GEMM(dense_a.data_ptr<float>(), dense_b.data_ptr<float>(), c.data_ptr<float>(), m, n, k);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return c;
}

TORCH_LIBRARY(course, library) { library.def("mm(Tensor a, Tensor b) -> Tensor"); }
TORCH_LIBRARY_IMPL(course, CUDA, library) { library.impl("mm", mm); }
