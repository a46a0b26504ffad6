// This file measures how fast DRAM is, and how large an array L2 can keep for all SMs.

#include <algorithm>

#include "common/calibrate/measurements.hpp"
#include "common/device/device.hpp"
#include "common/device/resources.hpp"
#include "common/device/timing.hpp"

namespace course::calibrate {
namespace {

// A block has kMemoryThreads threads. In reread_tiles, each thread makes kLoadsInFlight independent
// loads, and a tile is what one block reads.
constexpr int kMemoryThreads = 256, kLoadsInFlight = 4;
constexpr std::size_t kTileBytes = sizeof(float4) * kMemoryThreads * kLoadsInFlight;

// This kernel reads two arrays and writes one, which is a typical mix. The mix matters, because
// DRAM loses time whenever it switches between reading and writing.
__global__ void add_arrays(const float4* a, const float4* b, float4* sums) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float4 x = a[i], y = b[i];
  sums[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// The grid goes through the tiles many times, so each tile is read by many different SMs.
__global__ void reread_tiles(const float4* array, unsigned tiles, float* never_written) {
  const float4* tile = array + blockIdx.x % tiles * (kTileBytes / sizeof(float4));
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kLoadsInFlight; ++i) {
    const float4 four = __ldcg(&tile[i * kMemoryThreads + threadIdx.x]);  // This bypasses L1.
    sum += four.x + four.y + four.z + four.w;
  }
  if (sum != 0) *never_written = sum;
}

double gigabytes_per_second(std::size_t bytes, const std::function<void()>& launch) {
  constexpr double kBudgetMs = 10;
  launch();
  return static_cast<double>(bytes) / time_on_device(launch, kBudgetMs).milliseconds / 1e6;
}

}  // namespace

MemoryRates measure_memory(const Properties& gpu) {
  // The arrays are far larger than any L2, unless the GPU lacks the room.
  const std::size_t array_bytes =
      std::min(std::size_t{1} << 29, free_device_bytes() / 4) / kTileBytes * kTileBytes;
  const std::size_t count = array_bytes / sizeof(float4);
  const DeviceBuffer<float4> arrays(3 * count);
  float4* const a = arrays.data();
  check(cudaMemset(a, 0, 3 * array_bytes), "clearing the probes' arrays");

  MemoryRates rates;
  rates.dram_gigabytes = gigabytes_per_second(3 * array_bytes, [&] {
    add_arrays<<<count / kMemoryThreads, kMemoryThreads>>>(a, a + count, a + 2 * count);
  });

  // The array's size goes from an eighth of L2 to twice L2, in steps of 1/32 of L2. Each launch
  // reads kTilesRead tiles, whatever the size.
  constexpr int kStepsInL2 = 32;
  constexpr unsigned kTilesRead = 1 << 16;
  const DeviceBuffer<float> never_written(1);
  for (int step = kStepsInL2 / 8; step <= 2 * kStepsInL2; ++step) {
    const std::size_t bytes = std::size_t{1024} * gpu.l2_kilobytes * step / kStepsInL2;
    // With an odd number of tiles, a tile does not come to the same SM each time.
    const unsigned tiles = std::min(bytes, array_bytes) / kTileBytes | 1;
    const double rate = gigabytes_per_second(kTilesRead * kTileBytes, [&] {
      reread_tiles<<<kTilesRead, kMemoryThreads>>>(a, tiles, never_written.data());
    });
    rates.rereadings.push_back({static_cast<double>(tiles * kTileBytes) / 1e6, rate});
  }
  return rates;
}

}  // namespace course::calibrate
