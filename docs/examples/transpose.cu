// The worked example of docs/estimate_model.md: a transpose whose tile has no padding.

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int r = 0; r < 32; r += 8) {
    const int y = threadIdx.y + r;
    tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int r = 0; r < 32; r += 8) {
    const int y = threadIdx.y + r;
    out[(left + y) * n + top + x] = tile[x][y];
  }
}

int main() {
  constexpr int kSide = 8192;
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * kSide * kSide);
  cudaMalloc(&out, sizeof(float) * kSide * kSide);
  cudaMemset(in, 0, sizeof(float) * kSide * kSide);
  transpose<<<dim3(kSide / 32, kSide / 32), dim3(32, 8)>>>(in, out, kSide);
  return cudaDeviceSynchronize();
}
