// This file times work by repeating it, and by taking the median of the times.

#include "common/device/timing.hpp"

#include <algorithm>
#include <chrono>

#include "common/device/resources.hpp"

namespace course {
namespace {

// `measure(n)` must return the time of n runs in a row. Short work is timed in batches of about
// `batch_ms`, with at most 1000 runs in each. There are two reasons: a clock has a limited
// resolution, and a GPU is idle during the first launch of a batch.
Timing time_in_batches(const std::function<double(int)>& measure, double budget_ms,
                       std::size_t fewest, double batch_ms = 2) {
  // More samples would hardly change the median.
  constexpr std::size_t kMostSamples = 101;
  const double once = measure(1);
  const int runs = static_cast<int>(std::clamp(batch_ms / once, 1.0, 1000.0));

  std::vector<double> samples;
  if (runs == 1) samples.push_back(once);
  for (double spent = once;
       samples.size() < fewest || (spent < budget_ms && samples.size() < kMostSamples);) {
    const double batch = measure(runs);
    samples.push_back(batch / runs);
    spent += batch;
  }
  return summarise(samples);
}

}  // namespace

Timing summarise(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t last = samples.size() - 1;
  const double median = (samples[last / 2] + samples[(last + 1) / 2]) / 2;
  return {median, (samples[last - last / 4] - samples[last / 4]) / median, samples.size()};
}

Timing time_on_host(const std::function<void()>& work, double budget_ms, std::size_t fewest) {
  const auto measure = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };
  return time_in_batches(measure, budget_ms, fewest);
}

// A launch returns before its kernel has run, so the host's clock would time only the launch.
Timing time_on_device(const std::function<void()>& launch, double budget_ms, std::size_t fewest) {
  Event start, stop;
  const auto measure = [&](int runs) {
    start.record();
    for (int run = 0; run < runs; ++run) launch();
    stop.record();
    check_launch("a timed launch");
    return stop.milliseconds_since(start);
  };
  return time_in_batches(measure, budget_ms, fewest);
}

// The host queues the launches while the GPU overwrites its cache. So the GPU does not wait for the
// host, just as in a batch.
Timing time_from_cold(const std::function<void()>& launch, double budget_ms, std::size_t fewest) {
  int cache_bytes = 0;
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0), "asking about the cache");
  // A buffer of four times the cache's size pushes all other data out of the cache.
  const DeviceBuffer<std::byte> cache_filler(std::size_t{4} * cache_bytes);
  Event start, stop;
  const auto measure = [&](int /*runs*/) {
    check(cudaMemset(cache_filler.data(), 0, cache_filler.size()), "overwriting the cache");
    start.record();
    launch();
    stop.record();
    check_launch("a timed launch");
    return stop.milliseconds_since(start);
  };
  return time_in_batches(measure, budget_ms, fewest, 0);
}

}  // namespace course
