// This file measures the rates of an SM's units: multiply-adds, tensor cores and shared memory.
// Each probe fills every SM with warps that repeat one instruction. Neighbouring instructions do
// not depend on one another, so they run at the full rate of their unit.

#include <cstdint>

#include "common/calibrate/measurements.hpp"
#include "common/device/resources.hpp"

namespace course::calibrate {
namespace {

// A chain is a series of instructions in which each needs the result of the one before. Each thread
// interleaves kChains chains, so that it need not wait for a result.
constexpr int kWarpSize = 32, kProbeThreads = 256, kBlocksOnSm = 4, kChains = 8;

// A probe's step(chain) is one instruction of a warp, which does kWork units of work. Its result()
// depends on all steps, so that the compiler cannot drop any.
template <class Number>
struct MultiplyAdd {
  static constexpr int kWork = kWarpSize;
  Number sums[kChains] = {1, 2, 3, 4, 5, 6, 7, 8}, factor = Number(0.001) * threadIdx.x;

  __device__ void step(int chain) { sums[chain] = sums[chain] * factor + Number(0.5); }
  __device__ float result(int chain) const { return sums[chain]; }
};

// random_halves() returns two FP16 numbers with random signs and digits, because a chip draws less
// power on zeros. The multiplier scrambles the seed, and the two masks keep each number's size
// between 1/8 and 1/2.
__device__ std::uint32_t random_halves(std::uint32_t seed) {
  return (((seed * kProbeThreads + threadIdx.x + 1) * 2654435761U) & 0x87FF87FF) | 0x30003000;
}

struct MmaOperands {
  // Turing has only the shape m16n8k8, and later GPUs reach their peak only with m16n8k16. So a
  // step on Turing is two instructions.
  static constexpr int kWork = 16 * 8 * 16;
  std::uint32_t a[4] = {random_halves(1), random_halves(2), random_halves(3), random_halves(4)};
  std::uint32_t b[2] = {random_halves(5), random_halves(6)};
};

struct MmaWithFloatSums : MmaOperands {
  float sums[kChains][4] = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}};

  __device__ void step(int chain) {
    float* c = sums[chain];
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (int half = 0; half < 2; ++half) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(b[half]));
    }
#endif
  }
  __device__ float result(int chain) const { return sums[chain][0]; }
};

struct MmaWithHalfSums : MmaOperands {
  std::uint32_t sums[kChains][2] = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}};

  __device__ void step(int chain) {
    std::uint32_t* c = sums[chain];
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
        "{%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
        : "+r"(c[0]), "+r"(c[1])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (int half = 0; half < 2; ++half) {
      asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
          : "+r"(c[0]), "+r"(c[1])
          : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(b[half]));
    }
#endif
  }
  __device__ float result(int chain) const { return __uint_as_float(sums[chain][0]); }
};

// Hopper reaches its peak only with m16n8k4, which Ampere lacks. Turing has no mma of doubles.
struct MmaOfDoubles {
  static constexpr int kWork = 16 * 8 * 4;
  double sums[kChains / 2][4] = {{1, 0, 2}, {3, 0, 4}, {5, 0, 6}, {7, 0, 8}};
  double a = 0.001 * threadIdx.x, b = 1 - a;

  __device__ void step(int chain) {
    [[maybe_unused]] double* c = sums[chain % (kChains / 2)];
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
        "{%0,%1,%2,%3}, {%4,%5}, {%4}, {%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a), "d"(b));
#elif __CUDA_ARCH__ >= 800
    for (int half = 0; half < 4; half += 2) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(c[half]), "+d"(c[half + 1])
          : "d"(a), "d"(b));
    }
#endif
  }
  __device__ float result(int chain) const { return sums[chain / 2][chain % 2 * 2]; }
};

// The lanes read words that are kStride apart, so each load takes kStride wavefronts.
template <int kStride>
struct SharedLoad {
  static constexpr int kWork = kStride;
  unsigned sums[kChains] = {};

  __device__ void step(int chain) {
    __shared__ volatile unsigned words[kWarpSize * kStride + kChains];  // Any values will do.
    sums[chain] += words[threadIdx.x % kWarpSize * kStride + chain];
  }
  __device__ float result(int chain) const { return __uint_as_float(sums[chain]); }
};

__device__ std::uint64_t nanoseconds_now() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

template <class Probe>
__global__ void __launch_bounds__(kProbeThreads, kBlocksOnSm)
    repeat_steps(int rounds, float* results, double* gigahertz) {
  Probe probe;
  const std::uint64_t first_nanosecond = nanoseconds_now();
  const long long first_cycle = clock64();
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int chain = 0; chain < kChains; ++chain) probe.step(chain);
  }
  float sum = 0;
#pragma unroll
  for (int chain = 0; chain < kChains; ++chain) sum += probe.result(chain);
  results[threadIdx.x] = sum;
  __syncthreads();  // The clock is taken over the life of the whole block.
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *gigahertz = double(clock64() - first_cycle) / double(nanoseconds_now() - first_nanosecond);
}

struct ProbeResult {
  double work_in_cycle, gigahertz;
};

// run_probe() runs one probe. The rounds are doubled until a launch lasts 10 ms. That is long
// enough to hide the launch's start, and short enough to keep a desktop usable. The probe runs for
// `total_ms` in all, because a GPU needs time to raise its clock, or to lower it when hot.
template <class Probe>
ProbeResult run_probe(const Properties& gpu, double total_ms) {
  constexpr double kLeastMs = 10;
  const DeviceBuffer<float> results(kProbeThreads);
  const DeviceBuffer<double> clock(1);
  Event start, stop;
  int rounds = 64;
  for (double spent_ms = 0;;) {
    start.record();
    repeat_steps<Probe>
        <<<kBlocksOnSm * gpu.sms, kProbeThreads>>>(rounds, results.data(), clock.data());
    check_launch("a probe of the SMs");
    stop.record();
    const double ms = stop.milliseconds_since(start);
    spent_ms += ms;
    if (ms < kLeastMs) {
      rounds *= 2;
    } else if (spent_ms >= total_ms) {
      const double gigahertz = clock.to_vector().front();
      const double steps = 1.0 * rounds * kChains * kBlocksOnSm * kProbeThreads / kWarpSize;
      return {steps * Probe::kWork / (ms * 1e6 * gigahertz), gigahertz};
    }
  }
}

}  // namespace

SmRates measure_sms(const Properties& gpu) {
  // The first probe runs longer, to let the clock rise. The last runs longest, to find the clock
  // that the GPU holds when its tensor cores stay busy.
  constexpr double kShortMs = 50, kWarmUpMs = 300, kLongMs = 1500;
  SmRates rates;
  const ProbeResult floats = run_probe<MultiplyAdd<float>>(gpu, kWarmUpMs);
  rates.floats = floats.work_in_cycle;
  rates.gigahertz = floats.gigahertz;
  rates.doubles = run_probe<MultiplyAdd<double>>(gpu, kShortMs).work_in_cycle;
  rates.shared_requests = run_probe<SharedLoad<1>>(gpu, kShortMs).work_in_cycle;
  rates.shared_wavefronts = run_probe<SharedLoad<8>>(gpu, kShortMs).work_in_cycle;

  const ProbeResult mma = run_probe<MmaWithFloatSums>(gpu, kShortMs);
  rates.mma_with_float_sums = mma.work_in_cycle;
  rates.tensor_gigahertz = mma.gigahertz;
  rates.mma_with_half_sums = run_probe<MmaWithHalfSums>(gpu, kShortMs).work_in_cycle;
  if (gpu.compute_capability >= 80)
    rates.mma_of_doubles = run_probe<MmaOfDoubles>(gpu, kShortMs).work_in_cycle;
  rates.busy_tensor_gigahertz = run_probe<MmaWithFloatSums>(gpu, kLongMs).gigahertz;
  return rates;
}

}  // namespace course::calibrate
