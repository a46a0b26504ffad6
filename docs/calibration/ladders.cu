// Learners' kernels at real sizes, several for each problem. The estimate's rates are fitted to
// these and to probes.cu.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_looping(const float* a, const float* b, float* c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    c[i] = a[i] + b[i];
}

__global__ void add_in_chunks(const float* a, const float* b, float* c, int n) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * 32;
  for (int i = first; i < first + 32 && i < n; ++i) c[i] = a[i] + b[i];
}

__global__ void add_wide(const float4* a, const float4* b, float4* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 x = a[i], y = b[i];
  c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

__global__ void transpose_reading_rows(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

__global__ void transpose_writing_rows(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = in[x * n + y];
}

template <int kPad, int kRows>
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + kPad];
  for (int r = 0; r < 32; r += kRows)
    tile[threadIdx.y + r][threadIdx.x] =
        in[(blockIdx.y * 32 + threadIdx.y + r) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int r = 0; r < 32; r += kRows)
    out[(blockIdx.x * 32 + threadIdx.y + r) * n + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y + r];
}

__global__ void gemm_x_on_rows(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void gemm_x_on_columns(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

template <int kTile>
__global__ void gemm_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[kTile][kTile], bs[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
  float sum = 0;
  for (int k0 = 0; k0 < n; k0 += kTile) {
    as[y][x] = a[row * n + k0 + x];
    bs[y][x] = b[(k0 + y) * n + col];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// 16 x 16 threads, each with kEach x kEach outputs.
template <int kEach>
__global__ void gemm_registers(const float* a, const float* b, float* c, int n) {
  constexpr int kSide = 16 * kEach;
  __shared__ float as[16][kSide + 4], bs[16][kSide];
  int x = threadIdx.x, y = threadIdx.y, row0 = blockIdx.y * kSide, col0 = blockIdx.x * kSide;
  float sum[kEach][kEach] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    for (int i = 0; i < kEach; ++i) {
      as[x][y + 16 * i] = a[(row0 + y + 16 * i) * n + k0 + x];
      bs[y][x + 16 * i] = b[(k0 + y) * n + col0 + x + 16 * i];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      float left[kEach], top[kEach];
      for (int i = 0; i < kEach; ++i) left[i] = as[k][y * kEach + i], top[i] = bs[k][x + 16 * i];
      for (int i = 0; i < kEach; ++i)
        for (int j = 0; j < kEach; ++j) sum[i][j] += left[i] * top[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < kEach; ++i)
    for (int j = 0; j < kEach; ++j) c[(row0 + y * kEach + i) * n + col0 + x + 16 * j] = sum[i][j];
}

__global__ void sum_by_atomics(const float* in, float* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

__global__ void sum_interleaved(const float* in, float* partial) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) partial[blockIdx.x] = s[0];
}

__global__ void sum_halving(const float* in, float* partial) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  if (t == 0) partial[blockIdx.x] = s[0];
}

__global__ void sum_by_shuffles(const float* in, float* partial, int n) {
  float v = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    v += in[i];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0) atomicAdd(partial + blockIdx.x, v);
}

__global__ void softmax_thread_a_row(const float* in, float* out, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float top = -1e30f, total = 0;
  for (int j = 0; j < cols; ++j) top = fmaxf(top, in[row * cols + j]);
  for (int j = 0; j < cols; ++j) total += expf(in[row * cols + j] - top);
  for (int j = 0; j < cols; ++j) out[row * cols + j] = expf(in[row * cols + j] - top) / total;
}

__global__ void softmax_warp_a_row(const float* in, float* out, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float top = -1e30f, total = 0;
  for (int j = lane; j < cols; j += 32) top = fmaxf(top, in[row * cols + j]);
  for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  for (int j = lane; j < cols; j += 32) total += expf(in[row * cols + j] - top);
  for (int d = 16; d > 0; d /= 2) total += __shfl_xor_sync(~0u, total, d);
  for (int j = lane; j < cols; j += 32)
    out[row * cols + j] = expf(in[row * cols + j] - top) / total;
}

__global__ void filter_direct(const float* in, const float* taps, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int r = -3; r <= 3; ++r)
    for (int s = -3; s <= 3; ++s)
      if (y + r >= 0 && y + r < n && x + s >= 0 && x + s < n)
        sum += in[(y + r) * n + x + s] * taps[(r + 3) * 7 + s + 3];
  out[y * n + x] = sum;
}

__constant__ float kTaps[49];

__global__ void filter_tiled(const float* in, float* out, int n) {
  __shared__ float tile[22][38];
  for (int i = threadIdx.y * 32 + threadIdx.x; i < 22 * 38; i += 512) {
    int y = blockIdx.y * 16 + i / 38 - 3, x = blockIdx.x * 32 + i % 38 - 3;
    tile[i / 38][i % 38] = y >= 0 && y < n && x >= 0 && x < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int r = 0; r < 7; ++r)
    for (int s = 0; s < 7; ++s) sum += tile[threadIdx.y + r][threadIdx.x + s] * kTaps[r * 7 + s];
  out[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}

int main() {
  const int n = 1 << 26, side = 8192, g = 2048;
  std::vector<float> host(n);
  for (int i = 0; i < n; ++i) host[i] = (i % 1009) * 1e-3f;
  float *a, *b, *c;
  cudaMalloc(&a, n * sizeof(float));
  cudaMalloc(&b, n * sizeof(float));
  cudaMalloc(&c, n * sizeof(float));
  cudaMemcpy(a, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(b, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(kTaps, host.data(), 49 * sizeof(float));

  add<<<n / 256, 256>>>(a, b, c, n);
  add<<<n / 32, 32>>>(a, b, c, n);
  add_looping<<<132, 128>>>(a, b, c, n);
  add_looping<<<2112, 256>>>(a, b, c, n);
  add_in_chunks<<<n / 32 / 256, 256>>>(a, b, c, n);
  add_wide<<<n / 4 / 256, 256>>>((float4*)a, (float4*)b, (float4*)c, n / 4);

  dim3 tiles(side / 32, side / 32);
  transpose_reading_rows<<<tiles, dim3(32, 32)>>>(a, c, side);
  transpose_writing_rows<<<tiles, dim3(32, 32)>>>(a, c, side);
  transpose_reading_rows<<<dim3(side / 8, side / 32), dim3(8, 32)>>>(a, c, side);
  transpose_tiled<0, 32><<<tiles, dim3(32, 32)>>>(a, c, side);
  transpose_tiled<1, 32><<<tiles, dim3(32, 32)>>>(a, c, side);
  transpose_tiled<0, 8><<<tiles, dim3(32, 8)>>>(a, c, side);
  transpose_tiled<1, 8><<<tiles, dim3(32, 8)>>>(a, c, side);

  gemm_x_on_rows<<<dim3(g / 32, g / 32), dim3(32, 32)>>>(a, b, c, g);
  gemm_x_on_columns<<<dim3(g / 32, g / 32), dim3(32, 32)>>>(a, b, c, g);
  gemm_x_on_columns<<<dim3(g / 4, g / 4), dim3(4, 4)>>>(a, b, c, g);
  gemm_tiled<8><<<dim3(g / 8, g / 8), dim3(8, 8)>>>(a, b, c, g);
  gemm_tiled<32><<<dim3(g / 32, g / 32), dim3(32, 32)>>>(a, b, c, g);
  gemm_registers<2><<<dim3(g / 32, g / 32), dim3(16, 16)>>>(a, b, c, g);
  gemm_registers<4><<<dim3(g / 64, g / 64), dim3(16, 16)>>>(a, b, c, g);
  gemm_registers<8><<<dim3(g / 128, g / 128), dim3(16, 16)>>>(a, b, c, g);

  cudaMemset(c, 0, n * sizeof(float));
  sum_by_atomics<<<n / 4 / 256, 256>>>(a, c, n / 4);
  sum_interleaved<<<n / 4 / 256, 256>>>(a, c);
  sum_halving<<<n / 4 / 256, 256>>>(a, c);
  sum_by_shuffles<<<1056, 256>>>(a, c, n / 4);

  softmax_thread_a_row<<<16384 / 128, 128>>>(a, c, 2048);
  softmax_warp_a_row<<<16384 / 4, 128>>>(a, c, 2048);

  filter_direct<<<dim3(4096 / 32, 4096 / 16), dim3(32, 16)>>>(a, b, c, 4096);
  filter_direct<<<dim3(4096 / 2, 4096 / 64), dim3(2, 64)>>>(a, b, c, 4096);
  filter_tiled<<<dim3(4096 / 32, 4096 / 16), dim3(32, 16)>>>(a, c, 4096);

  cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
