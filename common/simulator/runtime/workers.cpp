#include "common/simulator/runtime/workers.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "common/simulator/diagnosis/explain.hpp"
#include "common/simulator/memory/worker.hpp"
#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/crashes.hpp"
#include "common/support/host.hpp"

namespace course::sim {

static int count_workers() {
  constexpr std::uint64_t kAddressesForEach = 1 << 30;  // A quarter of it is for its stacks.
  const std::uint64_t most = address_limit().value_or(UINT64_MAX) / kAddressesForEach + 1;
  return std::min(cpu_threads(), static_cast<int>(std::min<std::uint64_t>(most, kMostWorkers)));
}

std::optional<Failure> run_untraced(Launch& launch, const KernelCall& call, Blocks blocks,
                                    Manner manner) {
  static const int available = count_workers();
  const std::uint64_t count = blocks.end - blocks.first;
  const int workers = manner.on_all_cores && !launch.has_printed && count > 1 ? available : 1;
  const std::uint64_t batch = std::clamp<std::uint64_t>(count / 64 / workers, 1, 64);
  SharedMemory::instance().resize_dynamic(launch.shape.dynamic_shared_bytes);
  explain_in_terms_of(launch.shape.grid, launch.shape.block);

  const CrashGuard guard;
  std::atomic<std::uint64_t> next = blocks.first;
  std::optional<Failure> failure;
  std::mutex results;
#pragma omp parallel for num_threads(workers) schedule(static, 1)
  for (int number = 0; number < workers; ++number) {
    worker = number;
    const SpareStack spare;
    Block block(launch.shape, call, nullptr);
    block.is_quiet = manner.is_quiet;
    cudaError_t error = cudaSuccess;
    std::uint64_t at = 0;
    while (!error && (at = next.fetch_add(batch)) < blocks.end) {
      for (const std::uint64_t end = std::min(at + batch, blocks.end); !error && at < end;
           at += !error)
        error = block.run(at);
      if (number == 0 && !error) launch.progress.reached(at);
    }
    if (error) next = blocks.end;
    const std::lock_guard lock(results);
    if (error && !failure) failure = {error, at};
    launch.has_printed |= block.has_printed;
    launch.has_read_clock |= block.has_read_clock;
    worker = 0;
  }
  return failure;
}

}  // namespace course::sim
