// Checks itself, as features.cu does: cuBLAS's calls, on products that can be worked by hand.

#include <cublas_v2.h>

#include <algorithm>
#include <vector>

#include "expect.cuh"

template <class T>
static T* shared(const std::vector<T>& values) {
  T* copy = nullptr;
  cudaMallocManaged(&copy, values.size() * sizeof(T));
  std::copy(values.begin(), values.end(), copy);
  return copy;
}

static bool holds(const float* result, const std::vector<float>& expected) {
  cudaDeviceSynchronize();
  return std::equal(expected.begin(), expected.end(), result);
}

// Neither side is a whole number of tiles. Small whole numbers make every sum exact.
static void ragged_product(cublasHandle_t blas) {
  constexpr int kM = 83, kN = 13, kK = 29;
  std::vector<float> a(kM * kK), b(kK * kN), expected(kM * kN);
  for (int i = 0; i < kM * kK; ++i) a[i] = static_cast<float>(i * 7 % 11 - 5);
  for (int i = 0; i < kK * kN; ++i) b[i] = static_cast<float>(i * 5 % 13 - 6);
  for (int i = 0; i < kM * kN; ++i) {
    for (int k = 0; k < kK; ++k) expected[i] += a[i % kM + k * kM] * b[k + i / kM * kK];
  }
  const float zero = 0, one = 1;
  float* c = shared(std::vector<float>(kM * kN));
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kM, kN, kK, &one, shared(a), kM, shared(b), kK, &zero,
              c, kM);
  EXPECT(holds(c, expected));

  const double wide_zero = 0, wide_one = 1;
  double* wide = shared(std::vector<double>(kM * kN));
  cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kM, kN, kK, &wide_one,
              shared(std::vector<double>(a.begin(), a.end())), kM,
              shared(std::vector<double>(b.begin(), b.end())), kK, &wide_zero, wide, kM);
  cudaDeviceSynchronize();
  EXPECT(std::equal(expected.begin(), expected.end(), wide));
}

int main() {
  constexpr cublasOperation_t kN = CUBLAS_OP_N, kT = CUBLAS_OP_T;
  const float zero = 0, one = 1, two = 2;
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  // By columns, A is 2 by 3 and B is 3 by 2.
  float *a = shared<float>({1, 2, 3, 4, 5, 6}), *b = shared<float>({7, 8, 9, 10, 11, 12});
  float* c = shared(std::vector<float>(6, -1));

  cublasSgemm(blas, kN, kN, 2, 2, 3, &one, a, 2, b, 3, &zero, c, 3);
  EXPECT(holds(c, {76, 100, -1, 103, 136, -1}));
  cublasSgemm(blas, kT, kT, 2, 2, 3, &two, b, 3, a, 2, &one, c, 3);
  EXPECT(holds(c, {228, 306, -1, 303, 408, -1}));
  cublasSgemmStridedBatched(blas, kT, kN, 1, 1, 2, &one, a, 2, 2, b, 2, 2, &zero, c, 1, 1, 3);
  EXPECT(holds(c, {23, 67, 127}));
  cublasSgemmBatched(blas, kT, kN, 1, 1, 2, &one, shared<float*>({a + 4, a}), 2,
                     shared<float*>({b, b}), 2, &zero, shared<float*>({c, c + 1}), 1, 2);
  EXPECT(holds(c, {83, 23}));
  cublasGemmEx(blas, kT, kN, 1, 1, 2, &one, shared<__half>({1.5F, 2.0F}), CUDA_R_16F, 2,
               shared<__half>({4.0F, 0.25F}), CUDA_R_16F, 2, &zero, c, CUDA_R_32F, 1,
               CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  EXPECT(holds(c, {6.5}));

  cublasSgemv(blas, kT, 2, 3, &one, a, 2, b, 2, &zero, c, 1);
  EXPECT(holds(c, {25, 57, 89}));
  cublasSgeam(blas, kT, kN, 3, 2, &two, a, 2, &one, b, 3, c, 3);
  EXPECT(holds(c, {9, 14, 19, 14, 19, 24}));
  cublasSaxpy(blas, 3, &two, a, 2, c, 1);
  EXPECT(holds(c, {11, 20, 29, 14}));
  float dot = 0;
  cublasSdot(blas, 6, a, 1, b, 1, &dot);
  EXPECT(dot == 217);
  ragged_product(blas);

  cublasDestroy(blas);
  std::printf("%d failures\n", failures);
  return failures;
}
