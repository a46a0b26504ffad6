// Kernels that use what the host cannot work out for comparison: narrow floats, textures, barriers
// and the like. The program prints a hash of each result, which must be the same from the PTX and
// from the machine code.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <cstring>
#include <cuda/barrier>

namespace cg = cooperative_groups;

constexpr int kThreads = 128, kResults = 48;

// One thread's results, which it stores one after another.
struct Results {
  unsigned* next;

  __device__ explicit Results(unsigned* all) : next(all + threadIdx.x * kResults) {}

  template <class... Values>
  __device__ void add(Values... values) {
    (add_one(values), ...);
  }

  template <class T>
  __device__ void add_one(T value) {
    unsigned bits = 0;
    memcpy(&bits, &value, sizeof value);
    *next++ = bits;
  }
};

__device__ unsigned random_bits(int which) {
  const unsigned bits = (threadIdx.x * 8 + which + 1) * 2654435761U;
  return (bits ^ bits >> 15) * 2246822519U;
}

__device__ float random_float(int which) {  // From -8 to 8.
  return static_cast<float>(random_bits(which) >> 8) / (1 << 20) - 8;
}

template <class Pair>
__device__ void on_pairs(Pair a, Pair b, Pair c, Results& out) {
  out.add(a, __hadd2(a, b), __hsub2(a, c), __hmul2(a, b), __habs2(a), __hneg2(b), __hmax2(a, b),
          __hmin2(a, c), __hgt2(a, b), __hle2(a, c), __hbgt2(a, b), __hlt2_mask(a, b),
          __hadd2_sat(a, b), __lowhigh2highlow(a));
  out.add(__hadd(a.x, b.y), __hmul(a.y, c.x), a.x < b.y, a.y >= c.y, __low2float(a),
          __high2float(b), static_cast<int>(a.x),
          static_cast<decltype(a.x)>(int(random_bits(0) >> 20)));
#if __CUDA_ARCH__ >= 800
  out.add(__hfma2(a, b, c), __hfma2_relu(a, b, c), __hfma(a.y, b.x, c.y));
#endif
}

__global__ void halves(unsigned* all) {
  Results out(all);
  const auto pair = [](int i) { return __floats2half2_rn(random_float(i), random_float(i + 1)); };
  const __half2 a = pair(0), b = pair(2);
  on_pairs(a, b, pair(4), out);
  out.add(__hfma2(a, __floats2half2_rn(0.5F, -3), b), __hadd2(a, __floats2half2_rn(1.5F, 100)),
          __float2half_rz(random_float(6)), __float2half_ru(random_float(6)),
          __double2half(random_float(7) / 3.0), hfloor(a.y), __half2short_rn(b.y));
}

__global__ void brain_floats(unsigned* all) {
  Results out(all);
  const auto pair = [](int i) {
    return __floats2bfloat162_rn(random_float(i), random_float(i + 1));
  };
  const __nv_bfloat162 a = pair(0);
  on_pairs(a, pair(2), pair(4), out);
  out.add(__hmul2(a, __floats2bfloat162_rn(0.5F, -3)), __float2bfloat16_rz(random_float(6)));
}

__global__ void eight_bits(unsigned* all) {
  Results out(all);
  const float2 values = {100 * random_float(0), random_float(1) / 100};
  const __nv_fp8x2_e4m3 precise(values);
  const __nv_fp8x2_e5m2 wide(values);
  out.add(precise, wide, static_cast<__half2>(precise), static_cast<__half2>(wide),
          __nv_fp8x2_e4m3(__float22half2_rn(values)));

  const unsigned a = random_bits(2), b = random_bits(3);
  const auto signed_a = static_cast<int>(a), signed_b = static_cast<int>(b);
  out.add(__dp4a(a, b, 7U), __dp4a(signed_a, signed_b, -7), __dp2a_lo(a, b, 1U),
          __dp2a_hi(signed_a, signed_b, 1), __sad(signed_a, signed_b, 3), __usad(a, b, 3),
          __vabsdiffu4(a, b), __vsadu4(a, b), __vmaxs2(a, b), __vadd2(a, b),
          min(max(signed_a >> 22, -128), 127));
}

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ int area(int side) const override { return side * side / 2; }
};

__device__ int twice(int value) { return 2 * value; }
__device__ int negated(int value) { return -value; }
__device__ int (*functions[2])(int) = {twice, negated};

__device__ __noinline__ int area_of(const Shape& shape, int side) { return shape.area(side); }

__global__ void pointers(unsigned* all) {
  const int value = static_cast<int>(random_bits(0) >> 20);
  const Square square;
  const Triangle triangle;
  const Shape* shapes[] = {&square, &triangle};
  Results(all).add(functions[value % 2](value), area_of(*shapes[value / 2 % 2], value));
}

__global__ void groups(unsigned* all) {
  Results out(all);
  const int value = static_cast<int>(random_bits(0) >> 20);
  __shared__ cg::block_tile_memory<kThreads> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  const auto tile = cg::tiled_partition<8>(block);
  const auto two_warps = cg::tiled_partition<64>(block);
  out.add(cg::reduce(tile, value, cg::plus<int>()), cg::inclusive_scan(tile, value),
          cg::reduce(two_warps, value, cg::greater<int>()), tile.ballot(value % 2));
}

// Two warps hand values to the other two, through barriers that have names.
__global__ void named_barriers(unsigned* all) {
  __shared__ unsigned handed[kThreads / 2];
  unsigned sum = 0;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < kThreads / 2) {
      handed[threadIdx.x] = random_bits(round);
      asm volatile("bar.arrive 1, 128; bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      sum += handed[kThreads - 1 - threadIdx.x];
      asm volatile("bar.sync 3, 64; bar.arrive 2, 128;" ::: "memory");
    }
  }
  Results(all).add(sum);
}

__global__ void copy_with_barrier(unsigned* all, const float* from) {
  __shared__ alignas(16) float tile[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, kThreads);
  block.sync();
  Results out(all);
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(block, tile, from + round * kThreads, cuda::aligned_size_t<16>(sizeof tile),
                       barrier);
    barrier.arrive_and_wait();
    out.add(tile[kThreads - 1 - threadIdx.x]);
    barrier.arrive_and_wait();
  }
}

__global__ void textures(unsigned* all, cudaTextureObject_t line, cudaTextureObject_t picture,
                         cudaTextureObject_t smooth) {
  const float4 texel = tex2D<float4>(picture, random_float(0) + 4, random_float(1) + 4);
  const float2 part = tex2D<float2>(picture, random_float(2), 1.5F);
  const float4 corners = tex2Dgather<float4>(picture, random_float(3) + 8, 3.25F, 1);
  const cudaTextureObject_t either = threadIdx.x % 3 ? picture : smooth;
  Results(all).add(tex1Dfetch<float>(line, static_cast<int>(random_bits(0) % 500)), texel.x,
                   texel.y, texel.z, texel.w, part.y, corners.x, corners.w,
                   tex2D<float4>(either, random_float(4) + 8, random_float(5) + 8).z);
}

// The lane that wins the lock must go on, while the rest of its warp is still in the loop.
__global__ void spin_lock(unsigned* all) {
  __shared__ unsigned lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  total += threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  Results(all).add(total);
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource,
                               cudaTextureFilterMode filter = cudaFilterModePoint) {
  cudaTextureDesc sampling{};
  sampling.filterMode = filter;
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

template <class... Arguments>
void show(const char* name, void (*kernel)(unsigned*, Arguments...), Arguments... arguments) {
  unsigned* all;
  cudaMallocManaged(&all, kThreads * kResults * sizeof *all);
  cudaMemset(all, 0, kThreads * kResults * sizeof *all);
  kernel<<<1, kThreads>>>(all, arguments...);
  cudaDeviceSynchronize();
  for (int result = 0; result < kResults; ++result) {
    unsigned hash = 0;
    for (int thread = 0; thread < kThreads; ++thread)
      hash = 31 * hash + all[thread * kResults + result];
    if (hash) std::printf("result %d of %s: %08x\n", result, name, hash);
  }
  cudaFree(all);
}

int main() {
  constexpr int kSide = 16, kFloats = 4 * kSide * kSide;
  float* data;
  cudaMallocManaged(&data, kFloats * sizeof *data);
  for (int i = 0; i < kFloats; ++i) data[i] = static_cast<float>(i * i % 1009);
  cudaResourceDesc line{cudaResourceTypeLinear}, picture{cudaResourceTypePitch2D};
  line.res.linear = {data, cudaCreateChannelDesc<float>(), kFloats * sizeof *data};
  picture.res.pitch2D = {data, cudaCreateChannelDesc<float4>(), kSide, kSide,
                         kSide * sizeof(float4)};

  show("halves", halves);
  show("brain floats", brain_floats);
  show("eight bits", eight_bits);
  show("pointers", pointers);
  show("groups", groups);
  show("named barriers", named_barriers);
  show("spin lock", spin_lock);
  show<const float*>("copy with barrier", copy_with_barrier, data);
  show("textures", textures, texture_of(line), texture_of(picture),
       texture_of(picture, cudaFilterModeLinear));
}
