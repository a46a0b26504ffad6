#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/tensor_cores/cublas_int8.hpp"
#include "common/device/cublas.hpp"
#include "common/device/resources.hpp"
#include "common/operations/gemm/problem.hpp"

#ifndef COURSE_SIMULATED

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace course {
namespace {

// cuBLASLt is fastest when every side is a multiple of 16.
__host__ __device__ int padded(int side) { return (side + 15) / 16 * 16; }

// A thread takes a line, less 128 from each byte, and adds it up. A row of the grid takes one
// product of the batch, here and below.
__global__ void to_signed(const std::uint8_t* x, int lines, int k, bool along_k, std::int8_t* out,
                          unsigned* sums) {
  const std::int64_t line = blockIdx.x * blockDim.x + threadIdx.x;
  if (line >= lines) return;
  const std::int64_t product = blockIdx.y, pitch = padded(k);
  x += product * lines * k;
  out += product * padded(lines) * pitch;
  unsigned sum = 0;
  for (std::int64_t i = 0; i < k; ++i)
    sum += out[line * pitch + i] = x[along_k ? line * k + i : i * lines + line] - 128;
  sums[product * lines + line] = sum;
}

__global__ void to_bytes(const int* products, const unsigned* a_sums, const unsigned* b_sums,
                         Gemm8Bit::Form form, Gemm8Bit::Scale scale, std::uint8_t* c, int m, int n,
                         int k) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x, row = index / n,
                     col = index % n;
  if (row >= m) return;
  const std::int64_t product = blockIdx.y, pitch = padded(n);
  products += product * padded(m) * pitch;
  a_sums += product * m;
  b_sums += product * n;
  c += product * m * n;
  const unsigned a_offset = form.a_offset + 128, b_offset = form.b_offset + 128;
  const int sum = products[row * pitch + col] + b_offset * a_sums[row] +
                  a_offset * (b_sums[col] + k * b_offset);
  const std::int64_t scaled =
      ((std::int64_t{sum} + scale.offset) * scale.mult + (std::int64_t{1} << scale.shift) / 2) >>
      scale.shift;
  c[form.c_by_columns ? col * m + row : index] = scaled < 0 ? 0 : scaled > 255 ? 255 : scaled;
}

class SignedProduct {
 public:
  explicit SignedProduct(const Operands& x)
      : m_(x.shape[0]), n_(x.shape[1]), k_(x.shape[2]), batch_(batch_of(x.shape)) {
    const auto convert = [&](int input, int lines, bool along_k,
                             const DeviceBuffer<std::int8_t>& out, unsigned* sums) {
      check(cudaMemset(out.data(), 0, out.size()), "clearing");
      to_signed<<<dim3(lines / 32 + 1, batch_), 32>>>(x.input<std::uint8_t>(input), lines, k_,
                                                      along_k, out.data(), sums);
    };
    const Gemm8Bit::Form& form = Gemm8Bit::of(x).form();
    convert(0, m_, !form.a_by_columns, a_, sums_.data());
    convert(1, n_, form.b_by_columns, b_, b_sums());

    // It is column-major, so we ask for Cᵀ = BᵀAᵀ.
    const cublasOperation_t transpose = CUBLAS_OP_T;
    check(cublasLtMatmulDescInit(&product_, CUBLAS_COMPUTE_32I, CUDA_R_32I));
    check(cublasLtMatmulDescSetAttribute(&product_, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                         sizeof transpose));
    describe(of_a_, CUDA_R_8I, k_, m_);
    describe(of_b_, CUDA_R_8I, k_, n_);
    describe(of_c_, CUDA_R_32I, n_, m_);
    choose_algorithm();
  }

  bool is_for(const Shape& shape) const {
    return shape[0] == m_ && shape[1] == n_ && shape[2] == k_ && batch_of(shape) == batch_;
  }

  void multiply() {
    const int one = 1, zero = 0;
    check(cublasLtMatmul(handle(), &product_, &one, b_.data(), &of_b_, a_.data(), &of_a_, &zero,
                         c_.data(), &of_c_, c_.data(), &of_c_, &algorithm_, space_.data(),
                         space_.size(), nullptr));
  }

  void write_bytes(const Operands& x) const {
    const Gemm8Bit& problem = Gemm8Bit::of(x);
    const auto blocks = static_cast<unsigned>(std::int64_t{m_} * n_ / 256 + 1);
    to_bytes<<<dim3(blocks, batch_), 256>>>(c_.data(), sums_.data(), b_sums(), problem.form(),
                                            problem.scale(k_), x.result<std::uint8_t>(), m_, n_,
                                            k_);
  }

 private:
  static cublasLtHandle_t handle() { return reinterpret_cast<cublasLtHandle_t>(cublas_handle()); }

  unsigned* b_sums() const { return sums_.data() + std::int64_t{batch_} * m_; }

  void describe(cublasLtMatrixLayoutOpaque_t& layout, cudaDataType type, int rows, int cols) const {
    const std::int64_t stride = std::int64_t{padded(rows)} * padded(cols);
    check(cublasLtMatrixLayoutInit(&layout, type, padded(rows), padded(cols), padded(rows)));
    if (batch_ == 1) return;
    check(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch_,
                                           sizeof batch_));
    check(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                           &stride, sizeof stride));
  }

  void choose_algorithm() {  // By timing all that it proposes.
    cublasLtMatmulPreferenceOpaque_t preference;
    const std::uint64_t bytes = space_.size();
    check(cublasLtMatmulPreferenceInit(&preference));
    check(cublasLtMatmulPreferenceSetAttribute(
        &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes));
    std::array<cublasLtMatmulHeuristicResult_t, 16> proposals{};
    int count = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle(), &product_, &of_b_, &of_a_, &of_c_, &of_c_,
                                         &preference, proposals.size(), proposals.data(), &count));
    if (count == 0) throw std::runtime_error("cuBLAS has no algorithm for this 8-bit product");
    std::vector<double> times(count);
    for (int i = 0; i < count; ++i) {
      algorithm_ = proposals.at(i).algo;
      multiply();
      times[i] = time_on_device([&] { multiply(); }, 30).milliseconds;
    }
    algorithm_ = proposals.at(std::ranges::min_element(times) - times.begin()).algo;
  }

  int m_, n_, k_, batch_;
  DeviceBuffer<std::int8_t> a_{std::size_t{1} * batch_ * padded(m_) * padded(k_)},
      b_{std::size_t{1} * batch_ * padded(n_) * padded(k_)};
  DeviceBuffer<int> c_{std::size_t{1} * batch_ * padded(m_) * padded(n_)};
  DeviceBuffer<unsigned> sums_{(std::size_t{1} * m_ + n_) * batch_};
  DeviceBuffer<std::byte> space_{std::size_t{64} << 20};
  cublasLtMatmulDescOpaque_t product_;
  cublasLtMatrixLayoutOpaque_t of_a_, of_b_, of_c_;
  cublasLtMatmulAlgo_t algorithm_;
};

}  // namespace
}  // namespace course

#endif

course::Step course::cublas_int8() {
  Step step{.name = "cublas_int8",
            .role = kBaseline,
            .idea = "NVIDIA's cuBLASLt, without offsets or rescaling",
            .needs = {real_gpu()}};
#ifndef COURSE_SIMULATED
  const auto latest = std::make_shared<std::optional<SignedProduct>>();
  step.call = [=](const Operands& x) {
    if (!*latest || !(*latest)->is_for(x.shape)) latest->emplace(x);
    (*latest)->multiply();
    (*latest)->write_bytes(x);
  };
  step.timed = [=](const Operands&) { (*latest)->multiply(); };
#endif
  return step;
}
