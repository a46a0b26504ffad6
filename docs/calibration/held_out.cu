// Kernels that the estimate's rates were not fitted to, and by which its error is judged. Those
// whose names start with the same word solve the same problem.

#include <cstdio>
#include <vector>

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ float sum_of_warp(float value) {
  for (int by = 16; by > 0; by /= 2) value += __shfl_xor_sync(~0U, value, by);
  return value;
}

__global__ void axpy_doubles(const double* x, double* y, double a) {
  y[thread_number()] += a * x[thread_number()];
}

__global__ void matvec_thread_a_row(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[thread_number() * n + j] * x[j];
  y[thread_number()] = sum;
}

__global__ void matvec_warp_a_row(const float* a, const float* x, float* y, int n) {
  const int row = thread_number() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int j = lane; j < n; j += 32) sum += a[row * n + j] * x[j];
  sum = sum_of_warp(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void histogram_global(const unsigned char* bytes, unsigned* bins) {
  atomicAdd(&bins[bytes[thread_number()]], 1);
}

__global__ void histogram_shared(const unsigned char* bytes, unsigned* bins, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void scan_by_doubling(const float* in, float* out) {
  __shared__ float sums[1024];
  const int t = threadIdx.x;
  sums[t] = in[thread_number()];
  for (int by = 1; by < 1024; by *= 2) {
    __syncthreads();
    const float before = t >= by ? sums[t - by] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[thread_number()] = sums[t];
}

__global__ void scan_warp_a_piece(const float* in, float* out) {
  const int first = thread_number() / 32 * 1024, lane = threadIdx.x % 32;
  float carried = 0;
  for (int i = first + lane; i < first + 1024; i += 32) {
    float sum = in[i];
    for (int by = 1; by < 32; by *= 2) {
      const float before = __shfl_up_sync(~0U, sum, by);
      if (lane >= by) sum += before;
    }
    out[i] = carried + sum;
    carried += __shfl_sync(~0U, sum, 31);
  }
}

__global__ void gravity_plain(const float4* bodies, float4* pulls, int n) {
  const float4 self = bodies[thread_number()];
  float4 pull = make_float4(0, 0, 0, 0);
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
    const float distance = sqrtf(x * x + y * y + z * z + 0.01F);
    const float force = other.w / (distance * distance * distance);
    pull.x += force * x, pull.y += force * y, pull.z += force * z;
  }
  pulls[thread_number()] = pull;
}

__global__ void gravity_tiled(const float4* bodies, float4* pulls, int n) {
  __shared__ float4 tile[128];
  const float4 self = bodies[thread_number()];
  float4 pull = make_float4(0, 0, 0, 0);
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      const float x = tile[j].x - self.x, y = tile[j].y - self.y, z = tile[j].z - self.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + 0.01F);
      const float force = tile[j].w * inverse * inverse * inverse;
      pull.x += force * x, pull.y += force * y, pull.z += force * z;
    }
    __syncthreads();
  }
  pulls[thread_number()] = pull;
}

__global__ void mandelbrot(int* trips, int side) {
  const int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  const float re = 3.0F * col / side - 2, im = 3.0F * row / side - 1.5F;
  float x = 0, y = 0;
  int trip = 0;
  for (; trip < 500 && x * x + y * y < 4; ++trip) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  trips[row * side + col] = trip;
}

__global__ void price_options(const float* spot, const float* years, float* call) {
  const float s = 50 + 100 * spot[thread_number()], t = 0.1F + years[thread_number()];
  const float spread = 0.3F * sqrtf(t), d = (logf(s / 100) + 0.065F * t) / spread;
  call[thread_number()] = s * 0.5F * erfcf(-d * 0.70710678F) -
                          100 * expf(-0.02F * t) * 0.5F * erfcf((spread - d) * 0.70710678F);
}

template <bool kLanesAlongRows>
__global__ void heat_step(const float* in, float* out, int n) {
  const int fast = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y, slow = blockIdx.z;
  const int x = kLanesAlongRows ? fast : slow, z = kLanesAlongRows ? slow : fast;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = 0.4F * in[i] +
           0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void grey_by_bytes(const unsigned char* rgba, unsigned char* grey) {
  const unsigned char* pixel = rgba + 4 * thread_number();
  grey[thread_number()] = 0.3F * pixel[0] + 0.59F * pixel[1] + 0.11F * pixel[2];
}

__global__ void grey_by_fours(const uint4* rgba, unsigned* grey) {
  const uint4 four = rgba[thread_number()];
  const auto shade = [](unsigned p) {
    return (77 * (p & 255) + 151 * (p >> 8 & 255) + 28 * (p >> 16 & 255)) >> 8;
  };
  grey[thread_number()] =
      shade(four.x) | shade(four.y) << 8 | shade(four.z) << 16 | shade(four.w) << 24;
}

__global__ void norm_thread_a_row(const float* in, float* out, int cols) {
  const int first = thread_number() * cols;
  float squares = 0;
  for (int j = 0; j < cols; ++j) squares += in[first + j] * in[first + j];
  for (int j = 0; j < cols; ++j) out[first + j] = in[first + j] * rsqrtf(squares / cols);
}

__global__ void norm_block_a_row(const float* in, float* out, int cols) {
  __shared__ float of_warp[8];
  const int first = blockIdx.x * cols;
  float squares = 0;
  for (int j = threadIdx.x; j < cols; j += 256) squares += in[first + j] * in[first + j];
  squares = sum_of_warp(squares);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = 0;
  for (int w = 0; w < 8; ++w) squares += of_warp[w];
  for (int j = threadIdx.x; j < cols; j += 256)
    out[first + j] = in[first + j] * rsqrtf(squares / cols);
}

__global__ void sparse_thread_a_row(const int* starts, const int* cols, const float* values,
                                    const float* x, float* y) {
  const int row = thread_number();
  float sum = 0;
  for (int e = starts[row]; e < starts[row + 1]; ++e) sum += values[e] * x[cols[e]];
  y[row] = sum;
}

__global__ void sparse_warp_a_row(const int* starts, const int* cols, const float* values,
                                  const float* x, float* y) {
  const int row = thread_number() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int e = starts[row] + lane; e < starts[row + 1]; e += 32) sum += values[e] * x[cols[e]];
  sum = sum_of_warp(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void embed_words(const int* words, const float* table, float* out, int width) {
  out[thread_number()] = table[words[thread_number() / width] * width + thread_number() % width];
}

__global__ void sort_bitonic(const float* in, float* out) {
  __shared__ float keys[512];
  const int t = threadIdx.x;
  keys[t] = in[thread_number()];
  __syncthreads();
  for (int run = 2; run <= 512; run *= 2) {
    for (int by = run / 2; by > 0; by /= 2) {
      const int other = t ^ by;
      if (other > t && (keys[t] > keys[other]) == ((t & run) == 0)) {
        const float kept = keys[t];
        keys[t] = keys[other];
        keys[other] = kept;
      }
      __syncthreads();
    }
  }
  out[thread_number()] = keys[t];
}

__global__ void pool_largest(const float* in, float* out, int side) {
  const int half = side / 2, i = thread_number();
  const float* corner = in + i / half * 2 * side + i % half * 2;
  out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[side], corner[side + 1]));
}

__global__ void layer_direct(const float* in, const float* filters, float* out, int channels,
                             int side) {
  const int i = thread_number(), x = i % side, y = i / side % side;
  const int filter = i / (side * side) % channels, picture = i / (side * side * channels);
  float sum = 0;
  for (int c = 0; c < channels; ++c) {
    const float* plane = in + (picture * channels + c) * (side + 2) * (side + 2);
    for (int tap = 0; tap < 9; ++tap) {
      sum += plane[(y + tap / 3) * (side + 2) + x + tap % 3] *
             filters[(filter * channels + c) * 9 + tap];
    }
  }
  out[i] = sum;
}

__global__ void nearest_centre(const float* points, const float* centres, int* nearest,
                               int point_stride, int axis_stride) {
  float least = 1e30F;
  int best = 0;
  for (int c = 0; c < 32; ++c) {
    float distance = 0;
    for (int axis = 0; axis < 16; ++axis) {
      const float gap =
          points[thread_number() * point_stride + axis * axis_stride] - centres[c * 16 + axis];
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = c;
  }
  nearest[thread_number()] = best;
}

__global__ void search_sorted(const int* sorted, const int* keys, int* places, int n) {
  const int key = keys[thread_number()] * 37;
  int low = 0, high = n;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[thread_number()] = low;
}

__global__ void throw_darts(unsigned long long* hits, int darts) {
  unsigned long long state = thread_number(), own = 0;
  for (int i = 0; i < darts; ++i) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    const float x = (state >> 40) / 16777216.0F, y = (state >> 16 & 0xFFFFFF) / 16777216.0F;
    own += x * x + y * y < 1;
  }
  atomicAdd(hits, own);
}

struct Particle {
  float x, y, z, speed_x, speed_y, speed_z, mass, charge;
};

__global__ void move_structs(Particle* all, float time) {
  Particle& p = all[thread_number()];
  p.x += time * p.speed_x, p.y += time * p.speed_y, p.z += time * p.speed_z;
}

__global__ void move_arrays(float* places, const float* speeds, float time, int n) {
  for (int i = thread_number(); i < 3 * n; i += n) places[i] += time * speeds[i];
}

__global__ void shorten_paths(const float* lengths, float* shorter, int n, int by_way_of) {
  const int to = thread_number(), from = blockIdx.y;
  shorter[from * n + to] =
      fminf(lengths[from * n + to], lengths[from * n + by_way_of] + lengths[by_way_of * n + to]);
}

__global__ void median_of_25(const float* in, float* out, int side) {
  const int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sorted[25];
  for (int i = 0; i < 25; ++i) {
    const float value = in[(y + i / 5) * (side + 4) + x + i % 5];
    int place = i;
    for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  out[y * side + x] = sorted[12];
}

__global__ void keep_large(const float* in, float* kept, int* count) {
  const float value = in[thread_number()];
  if (value > 0.75F) kept[atomicAdd(count, 1)] = value;
}

__global__ void solve_tridiagonals(const float* diagonal, float* x, int n, int systems) {
  float pivot = 2;
  for (int i = thread_number() + systems; i < n * systems; i += systems) {
    x[i] -= x[i - systems] / pivot;
    pivot = 3 + diagonal[i] - 1 / pivot;
  }
}

template <class T>
T* on_device(const std::vector<T>& values, int copies = 1) {
  T* array;
  cudaMalloc(&array, copies * values.size() * sizeof(T));
  for (int i = 0; i < copies; ++i) {
    cudaMemcpy(array + i * values.size(), values.data(), values.size() * sizeof(T),
               cudaMemcpyHostToDevice);
  }
  return array;
}

int main() {
  constexpr int kMillion = 1 << 20, kRows = 1 << 17;
  std::vector<float> fractions(kMillion);
  std::vector<int> small(kMillion), bits(kMillion), rising(kRows + 1);
  unsigned long long state = 1;
  for (int i = 0; i < kMillion; ++i) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    fractions[i] = (state >> 40) / 16777216.0F;
    small[i] = (state >> 20) % kRows;
    bits[i] = static_cast<int>(state >> 32);
  }
  for (int i = 0; i < kRows; ++i) rising[i + 1] = rising[i] + 8 + small[i] % 64;
  float *a = on_device(fractions, 64), *b = on_device(fractions, 16), *c = on_device(fractions, 64);
  int *indices = on_device(small, 8), *starts = on_device(rising), *noise = on_device(bits, 16);
  int* counts = on_device(std::vector<int>(1024));
  auto* const bytes = reinterpret_cast<unsigned char*>(noise);
  auto* const whole = reinterpret_cast<int*>(c);

  solve_tridiagonals<<<8192 / 64, 64>>>(a, c, 512, 8192);
  move_structs<<<4 * kMillion / 256, 256>>>(reinterpret_cast<Particle*>(c), 0.1F);
  move_arrays<<<4 * kMillion / 256, 256>>>(c, a, 0.1F, 4 * kMillion);
  axpy_doubles<<<16 * kMillion / 128, 128>>>(reinterpret_cast<double*>(a),
                                             reinterpret_cast<double*>(c), 0.5);
  matvec_thread_a_row<<<8192 / 256, 256>>>(a, b, c, 8192);
  matvec_warp_a_row<<<8192 / 8, 256>>>(a, b, c, 8192);
  histogram_global<<<16 * kMillion / 256, 256>>>(bytes, reinterpret_cast<unsigned*>(counts));
  histogram_shared<<<528, 256>>>(bytes, reinterpret_cast<unsigned*>(counts), 16 * kMillion);
  scan_by_doubling<<<16 * 1024, 1024>>>(a, c);
  scan_warp_a_piece<<<16 * 1024 / 4, 128>>>(a, c);
  gravity_plain<<<16384 / 128, 128>>>(reinterpret_cast<float4*>(a), reinterpret_cast<float4*>(c),
                                      16384);
  gravity_tiled<<<16384 / 128, 128>>>(reinterpret_cast<float4*>(a), reinterpret_cast<float4*>(c),
                                      16384);
  mandelbrot<<<dim3(128, 128), dim3(16, 16)>>>(whole, 2048);
  price_options<<<16 * kMillion / 256, 256>>>(a, b, c);
  heat_step<true><<<dim3(10, 40, 320), dim3(32, 8)>>>(a, c, 320);
  heat_step<false><<<dim3(10, 40, 320), dim3(32, 8)>>>(a, c, 320);
  grey_by_bytes<<<16 * kMillion / 256, 256>>>(bytes, reinterpret_cast<unsigned char*>(c));
  grey_by_fours<<<4 * kMillion / 256, 256>>>(reinterpret_cast<uint4*>(noise),
                                             reinterpret_cast<unsigned*>(c));
  norm_thread_a_row<<<32768 / 256, 256>>>(a, c, 768);
  norm_block_a_row<<<32768, 256>>>(a, c, 768);
  sparse_thread_a_row<<<kRows / 256, 256>>>(starts, indices, a, b, c);
  sparse_warp_a_row<<<kRows / 8, 256>>>(starts, indices, a, b, c);
  embed_words<<<65536, 256>>>(indices, a, c, 384);
  sort_bitonic<<<8192, 512>>>(a, c);
  pool_largest<<<64 * 64 * 56 * 56 / 256, 256>>>(a, c, 112);
  layer_direct<<<8 * 64 * 56 * 56 / 256, 256>>>(a, b, c, 64, 56);
  nearest_centre<<<kMillion / 256, 256>>>(a, b, whole, 16, 1);
  nearest_centre<<<kMillion / 256, 256>>>(a, b, whole, 1, kMillion);
  search_sorted<<<4 * kMillion / 256, 256>>>(starts, indices, whole, kRows);
  throw_darts<<<1024, 256>>>(reinterpret_cast<unsigned long long*>(counts + 256), 2000);
  shorten_paths<<<dim3(2048 / 128, 2048), 128>>>(a, c, 2048, 700);
  median_of_25<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 2048);
  keep_large<<<16 * kMillion / 256, 256>>>(a, c, counts + 512);

  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
