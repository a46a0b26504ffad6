#pragma once

// When K is split into slices (see plan.hpp), each slice leaves its sums in the workspace. A second
// kernel, the *join*, adds them up.

#include <cstdint>
#include <type_traits>

#include "04_column_major/lib/plan.hpp"

namespace course::gemm {

template <class Sum>
using Four = std::conditional_t<std::is_integral_v<Sum>, uint4, float4>;

// The slices' sums lie in the order [slice][product][row][four columns].
template <class Sum>
struct Slices {
  Four<Sum>* data;

  static Slices in(void* workspace) { return {aligned<Four<Sum>>(workspace)}; }

  __device__ Four<Sum>* row(const Plan& plan, int split, int product, int row) const {
    return data + ((std::int64_t{split} * plan.products + product) * plan.m + row) *
                      ((plan.n - 1) / 4 + 1);
  }
};
using PartialSums = Slices<float>;

inline constexpr int kJoinThreads = 256;

// Each column of a block's threads adds up four entries of C. The more slices there are, the more
// rows of threads work on those four.
struct JoinGrid {
  explicit JoinGrid(const Plan& plan) {
    const int rows = plan.splits <= 8 ? 1 : plan.splits <= 32 ? 4 : plan.splits <= 128 ? 16 : 32;
    threads = dim3(kJoinThreads / rows, rows);
    const std::int64_t count = std::int64_t{plan.products} * plan.m * ((plan.n - 1) / 4 + 1);
    blocks = static_cast<unsigned>((count - 1) / threads.x + 1);
  }

  unsigned blocks;
  dim3 threads;
};

// Atomics would add the slices in whatever order they finish, and so would round differently each
// time. Here the order is fixed. Row y of the block adds slices y, y + blockDim.y and so on, and
// row 0 then adds up the rows.
template <class Sum, class Epilogue>
__device__ __forceinline__ void add_slices(const Plan& plan, const Slices<Sum>& partial,
                                           const Epilogue& epilogue) {
  __shared__ Four<Sum> subtotals[kJoinThreads];
  const int across = (plan.n - 1) / 4 + 1;
  const std::int64_t count = std::int64_t{plan.products} * plan.m * across;
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;

  Four<Sum> sum = {0, 0, 0, 0};
  const auto add = [&](const Four<Sum>& more) {
    const Four<Sum> term = more;
    sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
  };
  if (index < count) {
#pragma unroll 4
    for (int split = threadIdx.y; split < plan.splits; split += blockDim.y) {
      add(partial.data[split * count + index]);
    }
  }
  subtotals[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();  // Row 0 reads what the other rows stored.

  if (threadIdx.y > 0 || index >= count) return;
  for (unsigned y = 1; y < blockDim.y; ++y) add(subtotals[y * blockDim.x + threadIdx.x]);
  const std::int64_t row = index / across;
  epilogue(static_cast<int>(row / plan.m), static_cast<int>(row % plan.m),
           static_cast<int>(index % across) * 4, sum);
}

}  // namespace course::gemm
