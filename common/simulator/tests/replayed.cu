// Kernels whose every result the host works out too. Run from their machine code, they show whether
// the replay has understood it.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int kThreads = 96, kBlocks = 3, kAll = kThreads * kBlocks, kResults = 32;
using Wide = long long;
using Bits = unsigned long long;

__constant__ int kOffsets[8];
__device__ unsigned tickets;

struct Scale {
  char small;
  double factor;
};

__host__ __device__ __noinline__ int steps_to_one(unsigned n) {
  int steps = 0;
  for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

__host__ __device__ void on_integers(Bits seed, int odd, Wide* out) {
  const int a = static_cast<int>(seed >> 33) - (1 << 30),
            b = static_cast<int>(seed >> 7 & 0xFFFF) - 30001;
  const auto u = static_cast<unsigned>(seed >> 20), by = u % 31;
  const auto wide = static_cast<Wide>(seed) >> 3;
  int own[8];
  for (int i = 0; i < 8; ++i) own[i] = a / (i + 1);
  own[u % 8] = b;
  const Wide results[] = {a / (b | 1),
                          a % odd,
                          u / 7,
                          u % odd,
                          a / 12,
                          a % 16,
                          wide / (b | 1),
                          static_cast<Wide>(seed % (u | 1)),
                          Wide{a} * b - wide,
                          static_cast<Wide>(seed * seed + u),
                          a >> by,
                          u << by,
                          wide >> u % 63,
                          static_cast<Wide>(seed << u % 64),
                          (a & b) ^ (~u | odd),
                          a < b ? a + 3 : b,
                          u > 99999U ? u : 99999U,
                          wide < a,
                          seed >= Bits{u} * u,
                          static_cast<signed char>(a),
                          static_cast<short>(u),
                          (u >> 8 & 255) | (u & 255) << 24,
                          a < 0 ? -a : a,
                          own[(u >> 4) % 8],
                          steps_to_one(u % 100),
                          u & ((1U << by) - 1),
                          -wide - 8 * Wide{b}};
  for (const Wide result : results) *out++ = result;
  switch (u % 7) {
    case 0:
      *out = a;
      break;
    case 1:
      *out = b * 5;
      break;
    case 2:
      out[1] = u;
      break;
    case 3:
      out[2] = odd;
      break;
    case 4:
      out[3] = by;
      break;
    case 5:
      *out = steps_to_one(by);
      break;
    default:
      break;
  }
}

__host__ __device__ void on_floats(Bits seed, Scale scale, double* out) {
  const float x = static_cast<float>(seed >> 44) / 65536 - 8,
              y = static_cast<float>(seed >> 9 & 255) + 0.37F;
  const double z = static_cast<double>(seed >> 11) * scale.factor + scale.small;
  const double results[] = {x * y + 1000 * y,
                            x / y,
                            sqrtf(y),
                            expf(x),
                            logf(y),
                            sinf(x),
                            cosf(y),
                            tanhf(x),
                            powf(y, x),
                            atan2f(x, y),
                            floorf(x),
                            ceilf(x),
                            fmaxf(x, 1),
                            fminf(fabsf(x), y),
                            fmodf(y, 7),
                            erff(x),
                            1.0 * static_cast<int>(x * 64),
                            1.0 * static_cast<unsigned>(y),
                            x > 0 || y < 9 ? x : y,
                            z / y,
                            sqrt(z),
                            exp(-z),
                            log(z),
                            sin(z),
                            fmax(z, 1.0 * y),
                            floor(z),
                            static_cast<float>(z),
                            1.0 * static_cast<double>(static_cast<Wide>(z * 1e9))};
  for (const double result : results) *out++ = result;
}

__global__ void calculate(const Bits* seeds, Wide odd, Scale scale, Wide* integers,
                          double* floats) {
  const int i = blockIdx.x * kThreads + threadIdx.y * blockDim.x + threadIdx.x;
  on_integers(seeds[i], static_cast<int>(odd), integers + i * kResults);
  on_floats(seeds[i], scale, floats + i * kResults);
}

__global__ void cooperate(const Bits* seeds, float half, Wide* out) {
  __shared__ int values[kThreads], most;
  __shared__ float total;
  extern __shared__ unsigned char bytes[];
  const int t = threadIdx.x, lane = t % 32,
            value = static_cast<int>(seeds[blockIdx.x * kThreads + t] >> 50);
  out += (blockIdx.x * kThreads + t) * kResults;
  values[t] = value + kOffsets[t % 8];
  bytes[t] = value;
  if (t == 0) total = most = 0;
  out[0] = __syncthreads_count(value % 2);
  atomicMax(&most, value);
  atomicAdd(&total, half);
  atomicInc(&tickets, 1000);
  __syncthreads();
  out[1] = most;
  out[2] = static_cast<Wide>(total);
  out[3] = values[kThreads - 1 - t] + bytes[t ^ 1];
  out[4] = __shfl_xor_sync(~0U, value, 5);
  out[5] = __shfl_up_sync(~0U, value, 3, 8);
  out[6] = __shfl_down_sync(~0U, value, 2);
  out[7] = __shfl_sync(~0U, value, 3, 16);
  out[8] = __popc(__ballot_sync(~0U, value % 2));
  out[9] = __clz(value + 1) + 100 * __ffs(value);
  if (lane < 16) out[10] = __shfl_xor_sync(0xFFFF, value, 1);
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* array;
  cudaMalloc(&array, values.size() * sizeof(T));
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <class T>
int count_wrong(const char* what, const T* array, const std::vector<T>& expected,
                double tolerance) {
  std::vector<T> got(expected.size());
  cudaMemcpy(got.data(), array, got.size() * sizeof(T), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto right = static_cast<double>(expected[i]);
    if (got[i] == expected[i] ||
        std::abs(static_cast<double>(got[i]) - right) < tolerance * (std::abs(right) + 0.1))
      continue;
    if (wrong++ < 5)
      std::printf("%s %zu is %.12g, not %.12g\n", what, i % kResults, static_cast<double>(got[i]),
                  right);
  }
  return wrong;
}

int main() {
  std::vector<Bits> seeds(kAll, 7);
  for (int i = 1; i < kAll; ++i)
    seeds[i] = seeds[i - 1] * 6364136223846793005ULL + 1442695040888963407ULL;
  const int offsets[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  const Scale scale{2, 1e-15};
  std::vector<Wide> integers(kAll * kResults), together(kAll * kResults);
  std::vector<double> floats(kAll * kResults);
  Wide *integers_there = on_device(integers), *together_there = on_device(together);
  double* floats_there = on_device(floats);
  cudaMemcpyToSymbol(kOffsets, offsets, sizeof offsets);
  calculate<<<kBlocks, dim3(12, 8)>>>(on_device(seeds), 12345, scale, integers_there, floats_there);
  cooperate<<<kBlocks, kThreads, kThreads>>>(on_device(seeds), 0.5, together_there);

  const auto value = [&](int i) { return static_cast<int>(seeds[i] >> 50); };
  for (int i = 0; i < kAll; ++i) {
    on_integers(seeds[i], 12345, &integers[i * kResults]);
    on_floats(seeds[i], scale, &floats[i * kResults]);
    const int t = i % kThreads, first = i - t, lane = t % 32, mirror = kThreads - 1 - t;
    Wide* out = &together[i * kResults];
    for (int other = first; other < first + kThreads; ++other) {
      out[0] += value(other) % 2;
      out[1] = std::max<Wide>(out[1], value(other));
      if (other / 32 == i / 32) out[8] += value(other) % 2;
    }
    out[2] = kThreads / 2;
    out[3] = value(first + mirror) + offsets[mirror % 8] + value(i ^ 1) % 256;
    out[4] = value(i ^ 5);
    out[5] = value(lane % 8 < 3 ? i : i - 3);
    out[6] = value(lane < 30 ? i + 2 : i);
    out[7] = value(i / 16 * 16 + 3);
    out[9] = __builtin_clz(value(i) + 1) + 100 * __builtin_ffs(value(i));
    if (lane < 16) out[10] = value(i ^ 1);
  }
  unsigned taken = 0;
  cudaMemcpyFromSymbol(&taken, tickets, sizeof taken);
  const int wrong = count_wrong("integer", integers_there, integers, 0) +
                    count_wrong("float", floats_there, floats, 1e-5) +
                    count_wrong("shared result", together_there, together, 0) + (taken != kAll);
  std::printf("%d wrong\n", wrong);
  return wrong != 0;
}
