// This file measures what happens between the host and the GPU: copies, page faults and launches.

#include <cstring>

#include "common/calibrate/measurements.hpp"
#include "common/device/resources.hpp"
#include "common/device/timing.hpp"

namespace course::calibrate {
namespace {

// A transfer has 32 MiB, so that its fixed cost is small beside it.
constexpr std::size_t kTransferBytes = std::size_t{32} << 20;
// A copy or a launch is repeated for about this long.
constexpr double kHostBudgetMs = 100;

__global__ void do_nothing() {}

__global__ void increment(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

double rate_of_transfer(double ms) { return kTransferBytes / ms / 1e6; }

// copy_rate() returns the mean rate of a copy to the GPU and a copy back, in GB/s.
double copy_rate(void* host) {
  const DeviceBuffer<char> device(kTransferBytes);
  const auto there_and_back = [&] {
    check(cudaMemcpy(device.data(), host, kTransferBytes, cudaMemcpyHostToDevice), "copying in");
    check(cudaMemcpy(host, device.data(), kTransferBytes, cudaMemcpyDeviceToHost), "copying out");
  };
  there_and_back();
  return rate_of_transfer(time_on_host(there_and_back, kHostBudgetMs).milliseconds / 2);
}

double pinned_rate() {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, kTransferBytes), "allocating pinned memory");
  const std::unique_ptr<void, Release<cudaFreeHost>> pinned(memory);
  return copy_rate(pinned.get());
}

// fault_rate() returns the rate at which page faults move managed memory to the GPU, in GB/s. A
// kernel touches memory that the host has just written.
std::optional<double> fault_rate() {
  int has_page_faults = 0;
  check(cudaDeviceGetAttribute(&has_page_faults, cudaDevAttrConcurrentManagedAccess, 0),
        "asking about managed memory");
  if (!has_page_faults) return std::nullopt;

  constexpr int kRuns = 7, kThreads = 256;
  std::vector<double> times;
  Event start, stop;
  for (int run = 0; run < kRuns; ++run) {
    float* memory = nullptr;
    check(cudaMallocManaged(&memory, kTransferBytes), "allocating managed memory");
    const std::unique_ptr<float, Release<cudaFree>> managed(memory);
    std::memset(memory, 0, kTransferBytes);
    start.record();
    increment<<<kTransferBytes / sizeof(float) / kThreads, kThreads>>>(memory);
    check_launch("a probe of page faults");
    stop.record();
    times.push_back(stop.milliseconds_since(start));
  }
  return rate_of_transfer(summarise(times).milliseconds);
}

// launch_microseconds() returns the time of one launch. The host launches empty kernels as fast as
// it can, so the time is that of the host's call.
double launch_microseconds() {
  const auto launch = [] { do_nothing<<<1, 1>>>(); };
  launch();
  return 1000 * time_on_device(launch, kHostBudgetMs).milliseconds;
}

}  // namespace

HostRates measure_host() {
  std::vector<char> pageable(kTransferBytes, 1);
  return {.pinned_gigabytes = pinned_rate(),
          .pageable_gigabytes = copy_rate(pageable.data()),
          .fault_gigabytes = fault_rate(),
          .launch_microseconds = launch_microseconds()};
}

}  // namespace course::calibrate
