// This file works out the size of a launch's clusters, and how many clusters fit on a GPU.

#include "common/simulator/runtime/clusters.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

namespace course::sim {
namespace {

// Every GPU with clusters allows the first size. A kernel must opt in to get the second.
constexpr unsigned kLargestPortableCluster = 8, kLargestCluster = 16;

std::string size_as_text(dim3 size) { return fmt::format("({},{},{})", size.x, size.y, size.z); }

std::optional<dim3> cluster_required_by(const Kernel& kernel) {
  const dim3 set = kernel.required_cluster;
  return set.x > 0 && set.y > 0 && set.z > 0 ? set : kernel.declared_cluster();
}

Violation wrong_cluster(std::string what, std::string hint) {
  return {std::move(what), std::move(hint), cudaErrorInvalidClusterSize};
}

}  // namespace

LaunchShape shape_of(const cudaLaunchConfig_t& config) {
  LaunchShape shape{config.gridDim, config.blockDim, config.dynamicSmemBytes};
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization)
      shape.may_start_early = attribute.val.programmaticStreamSerializationAllowed != 0;
    const auto [x, y, z] = attribute.val.clusterDim;
    if (attribute.id != cudaLaunchAttributeClusterDimension || (x | y | z) == 0) continue;
    shape.cluster = {x, y, z};
    shape.has_explicit_cluster = true;
  }
  return shape;
}

LaunchShape with_kernels_cluster(LaunchShape shape, const Kernel& kernel) {
  const std::optional<dim3> required = cluster_required_by(kernel);
  if (shape.has_explicit_cluster || !required) return shape;
  shape.cluster = *required;
  shape.has_explicit_cluster = true;
  return shape;
}

bool has_clusters(const Gpu& gpu) {
  constexpr int kFirstWithClusters = 90;  // Clusters came with compute capability 9.0.
  return gpu.architecture >= kFirstWithClusters;
}

unsigned largest_cluster(const Kernel& kernel, const Gpu& gpu) {
  if (!has_clusters(gpu)) return 1;
  const unsigned largest = kernel.allows_large_clusters ? kLargestCluster : kLargestPortableCluster;
  return kernel.most_blocks_in_cluster() > 0 ? std::min(largest, kernel.most_blocks_in_cluster())
                                             : largest;
}

std::optional<Violation> check_cluster(const Kernel& kernel, const LaunchShape& shape,
                                       const Gpu& gpu) {
  const dim3 grid = shape.grid, cluster = shape.cluster;
  if (!shape.has_explicit_cluster) {
    if (!kernel.needs_cluster()) return std::nullopt;
    return wrong_cluster(
        "no size of cluster, for a kernel declared with __cluster_dims__()",
        "launch it by cudaLaunchKernelEx, with cudaLaunchAttributeClusterDimension.");
  }
  const std::string clusters = fmt::format("clusters of {} blocks", size_as_text(cluster));
  const double blocks = 1.0 * cluster.x * cluster.y * cluster.z;
  if (blocks > 1 && !has_clusters(gpu)) {
    return wrong_cluster(fmt::format("{}, but {} has no clusters", clusters, gpu.title),
                         "they need compute capability 9.0 or later.");
  }
  if (const std::optional<dim3> required = cluster_required_by(kernel);
      required &&
      (required->x != cluster.x || required->y != cluster.y || required->z != cluster.z)) {
    return wrong_cluster(
        fmt::format("{}, for a kernel that requires {}", clusters, size_as_text(*required)),
        "launch the size of cluster that the kernel was declared with, or give none.");
  }
  if (blocks == 0 || blocks > largest_cluster(kernel, gpu)) {
    return wrong_cluster(
        fmt::format("{}, but this kernel's may have 1 to {}", clusters,
                    largest_cluster(kernel, gpu)),
        "every GPU with clusters allows 8 blocks. Up to 16 must be asked for, with "
        "cudaFuncAttributeNonPortableClusterSizeAllowed.");
  }
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    return wrong_cluster(
        fmt::format("a grid of {} blocks cannot be cut into {}", size_as_text(grid), clusters),
        "the grid counts blocks, not clusters. Round it up to a multiple of the cluster along each "
        "axis.");
  }
  return std::nullopt;
}

// The blocks of a cluster run on different SMs of one group, which NVIDIA calls a GPC. The groups
// differ from card to card, because each card has other SMs switched off. The sizes here are those
// of one H200.
int resident_clusters(const Kernel& kernel, const LaunchShape& shape, const Gpu& gpu) {
  constexpr std::array kSmsInGroups = {2, 2, 2, 2, 8, 16, 16, 16, 16, 16, 18, 18};
  // An SM takes at most this many blocks from launches with clusters.
  constexpr int kMostBlocksOnSm = 8;
  const int blocks_on_sm = std::min(
      kMostBlocksOnSm, resident_blocks(kernel, threads_in(shape), shape.dynamic_shared_bytes, gpu));
  const int size = static_cast<int>(blocks_in_cluster(shape));
  int clusters = 0;
  for (int group = 0, sms_left = gpu.sms; sms_left > 0; ++group) {
    const int sms = std::min(sms_left, kSmsInGroups.at(group % kSmsInGroups.size()));
    if (sms >= size) clusters += sms * blocks_on_sm / size;
    sms_left -= sms;
  }
  return clusters;
}

}  // namespace course::sim
