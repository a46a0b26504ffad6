// This file remembers the latest kernels of each stream, which the stream's next launch may
// overlap.

#include "common/simulator/runtime/dependent_launches.hpp"

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/device.hpp"

namespace course::sim {
namespace {

struct LatestKernels {
  StreamProgress progress;  // The stream had reached this point after the newest of the kernels.
  std::vector<UnfinishedKernel> kernels;
  bool has_programmatic_edge = false;
};

LatestKernels& latest_kernels_in(cudaStream_t stream) {
  static auto& all = *new std::map<const CUstream_st*, LatestKernels>;
  return all[&StreamOrder::instance().stream(stream)];
}

}  // namespace

// Programmatic dependent launch came with clusters, in compute capability 9.0.
std::vector<UnfinishedKernel> kernels_overlapped_by(const Launch& launch, cudaStream_t stream) {
  const bool may_start_early =
      launch.shape.may_start_early || latest_kernels_in(stream).has_programmatic_edge;
  if (!may_start_early || !has_clusters(current_gpu())) return {};
  return latest_kernels(stream);
}

std::vector<UnfinishedKernel> latest_kernels(cudaStream_t stream) {
  const CUstream_st& own = StreamOrder::instance().stream(stream);
  const LatestKernels& latest = latest_kernels_in(stream);
  const bool follows_kernel = latest.progress.of(own.number) == own.progress.of(own.number);
  if (!follows_kernel || StreamOrder::instance().host_knows(latest.progress)) return {};
  return latest.kernels;
}

void note_latest_kernel(cudaStream_t stream, const Launch& launch,
                        const std::vector<Footprint>& footprints, const DependentsStart& start) {
  const CUstream_st& own = StreamOrder::instance().stream(stream);
  UnfinishedKernel kernel{
      launch.kernel->name(), launch.code, {}, own.number, own.progress.of(own.number)};
  for (const Footprint& footprint : footprints) {
    const Region* array = GlobalMemory::instance().find(footprint.ranges.front().start);
    if (footprint.action != Action::kRead || start.arrays_read_later.contains(array))
      kernel.footprints.push_back(footprint);
  }
  LatestKernels& latest = latest_kernels_in(stream);
  latest = {own.progress, {}};
  if (start.is_before_own_wait) latest.kernels = launch.overlapped;
  std::erase(latest.kernels, kernel);  // A loop launches the same kernel again and again.
  latest.kernels.insert(latest.kernels.begin(), std::move(kernel));
}

// One edge may let a kernel run on, while another edge waits for that same kernel.
void start_early_after(cudaStream_t stream, std::span<const Predecessor> predecessors) {
  LatestKernels& latest = latest_kernels_in(stream);
  latest = {StreamOrder::instance().stream(stream).progress, {}, true};
  for (const Predecessor& predecessor : predecessors) {
    for (const UnfinishedKernel& kernel : predecessor.unfinished) {
      const auto waits_for_it = [&](const Predecessor& other) {
        return other.done->of(kernel.stream) >= kernel.work_done &&
               std::ranges::count(other.unfinished, kernel) == 0;
      };
      if (std::ranges::none_of(predecessors, waits_for_it) &&
          std::ranges::count(latest.kernels, kernel) == 0)
        latest.kernels.push_back(kernel);
    }
  }
}

void forget_latest_kernel(cudaStream_t stream) { latest_kernels_in(stream) = {}; }

}  // namespace course::sim
