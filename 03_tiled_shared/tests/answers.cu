// Answers to the challenge that a learner reaches by following the advice, and that are no steps of
// this chapter. advice_test.cpp puts them in order.

namespace {

dim3 grid_for(int along_x, int along_y, int side) {
  return dim3((along_x + side - 1) / side, (along_y + side - 1) / side);
}

template <bool kHasXOnRows>
__global__ void naive(const float* a, const float* b, float* c, int m, int n, int k) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = kHasXOnRows ? x : y, col = kHasXOnRows ? y : x;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

constexpr int kAcross = 16, kThreads = kAcross * kAcross, kDepth = 16;

// A thread has kSide × kSide outputs. Its columns are kAcross apart, so no banks conflict.
template <int kSide>
__device__ void multiply_squares(const float* a, const float* b, float* c, int m, int n, int k) {
  constexpr int kTile = kAcross * kSide;
  __shared__ float a_tile[kTile][kDepth], b_tile[kDepth][kTile];
  const int x = threadIdx.x, y = threadIdx.y * kSide, thread = threadIdx.y * kAcross + x;
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  float sums[kSide][kSide] = {};
  for (int start = 0; start < k; start += kDepth) {
#pragma unroll
    for (int pass = 0; pass < kTile * kDepth; pass += kThreads) {
      const unsigned entry = pass + thread;
      const int a_y = entry / kDepth, a_x = entry % kDepth, b_y = entry / kTile,
                b_x = entry % kTile;
      a_tile[a_y][a_x] = top + a_y < m && start + a_x < k ? a[(top + a_y) * k + start + a_x] : 0;
      b_tile[b_y][b_x] = start + b_y < k && left + b_x < n ? b[(start + b_y) * n + left + b_x] : 0;
    }
    __syncthreads();  // The tiles are whole.
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      for (int r = 0; r < kSide; ++r) {
        for (int s = 0; s < kSide; ++s) sums[r][s] += a_tile[y + r][i] * b_tile[i][x + kAcross * s];
      }
    }
    __syncthreads();  // Everyone has finished with them.
  }
  for (int r = 0; r < kSide; ++r) {
    for (int s = 0; s < kSide; ++s) {
      const int row = top + y + r, col = left + x + kAcross * s;
      if (row < m && col < n) c[row * n + col] = sums[r][s];
    }
  }
}

template <int kSide>
__global__ void squares(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply_squares<kSide>(a, b, c, m, n, k);
}

__global__ void __launch_bounds__(kThreads, 2)
    bounded(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply_squares<8>(a, b, c, m, n, k);
}

}  // namespace

void naive_on_rows(const float* a, const float* b, float* c, int m, int n, int k) {
  naive<true><<<grid_for(m, n, 32), dim3(32, 32)>>>(a, b, c, m, n, k);
}

void naive_on_columns(const float* a, const float* b, float* c, int m, int n, int k) {
  naive<false><<<grid_for(n, m, 32), dim3(32, 32)>>>(a, b, c, m, n, k);
}

void squares_of_4(const float* a, const float* b, float* c, int m, int n, int k) {
  squares<4><<<grid_for(n, m, 4 * kAcross), dim3(kAcross, kAcross)>>>(a, b, c, m, n, k);
}

void squares_of_8(const float* a, const float* b, float* c, int m, int n, int k) {
  squares<8><<<grid_for(n, m, 8 * kAcross), dim3(kAcross, kAcross)>>>(a, b, c, m, n, k);
}

void bounded_squares(const float* a, const float* b, float* c, int m, int n, int k) {
  bounded<<<grid_for(n, m, 8 * kAcross), dim3(kAcross, kAcross)>>>(a, b, c, m, n, k);
}
