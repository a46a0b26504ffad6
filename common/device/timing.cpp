#include "common/device/timing.hpp"

#include <algorithm>
#include <chrono>

#include "common/device/resources.hpp"

namespace course {
namespace {

// `measure(n)` is the time of n runs in a row. Short work is timed in batches, because a clock has
// a grain, and because a GPU idles during the first launch of a batch but not the later ones.
Timing sample(const std::function<double(int)>& measure, double budget_ms, std::size_t fewest,
              double batch_ms = 2) {
  constexpr std::size_t kMost = 101;
  const double once = measure(1);
  const int runs = static_cast<int>(std::clamp(batch_ms / once, 1.0, 1000.0));

  std::vector<double> samples;
  if (runs == 1) samples.push_back(once);
  for (double spent = once;
       samples.size() < fewest || (spent < budget_ms && samples.size() < kMost);) {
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
  return sample(measure, budget_ms, fewest);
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
  return sample(measure, budget_ms, fewest);
}

// While the GPU overwrites its cache, the host gets ahead with the launches, as it does in a batch.
Timing time_from_cold(const std::function<void()>& launch, double budget_ms, std::size_t fewest) {
  int cache_bytes = 0;
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0), "asking about the cache");
  const DeviceBuffer<std::byte> other_things(std::size_t{4} * cache_bytes);
  Event start, stop;
  const auto measure = [&](int /*runs*/) {
    check(cudaMemset(other_things.data(), 0, other_things.size()), "overwriting the cache");
    start.record();
    launch();
    stop.record();
    check_launch("a timed launch");
    return stop.milliseconds_since(start);
  };
  return sample(measure, budget_ms, fewest, 0);
}

}  // namespace course
