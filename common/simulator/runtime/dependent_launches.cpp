// This file remembers the latest kernels of each stream, which the stream's next launch may
// overlap.

#include "common/simulator/runtime/dependent_launches.hpp"

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {
namespace {

struct LatestKernels {
  StreamProgress progress;  // The stream had reached this point after the newest of the kernels.
  std::vector<UnfinishedKernel> kernels;
};

LatestKernels& latest_kernels_in(cudaStream_t stream) {
  static auto& all = *new std::map<const CUstream_st*, LatestKernels>;
  return all[&StreamOrder::instance().stream(stream)];
}

}  // namespace

// Programmatic dependent launch came with clusters, in compute capability 9.0.
std::vector<UnfinishedKernel> kernels_overlapped_by(const Launch& launch, cudaStream_t stream) {
  if (!launch.shape.may_start_early || !has_clusters(current_gpu())) return {};
  const CUstream_st& own = StreamOrder::instance().stream(stream);
  const LatestKernels& latest = latest_kernels_in(stream);
  const bool follows_kernel = latest.progress.of(own.number) == own.progress.of(own.number);
  if (!follows_kernel || StreamOrder::instance().host_knows(latest.progress)) return {};
  return latest.kernels;
}

void note_latest_kernel(cudaStream_t stream, const Launch& launch,
                        const std::vector<Footprint>& footprints, const DependentsStart& start) {
  UnfinishedKernel kernel{launch.kernel->name(), launch.code, {}};
  for (const Footprint& footprint : footprints) {
    const Region* array = GlobalMemory::instance().find(footprint.ranges.front().start);
    if (footprint.action != Action::kRead || start.arrays_read_later.contains(array))
      kernel.footprints.push_back(footprint);
  }
  LatestKernels& latest = latest_kernels_in(stream);
  latest = {StreamOrder::instance().stream(stream).progress, {}};
  if (start.is_before_own_wait) latest.kernels = launch.overlapped;
  std::erase(latest.kernels, kernel);  // A loop launches the same kernel again and again.
  latest.kernels.insert(latest.kernels.begin(), std::move(kernel));
}

void forget_latest_kernel(cudaStream_t stream) { latest_kernels_in(stream) = {}; }

}  // namespace course::sim
