#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>

namespace course::sim {

// This is what stands between <<< and >>>. Blocks and threads are numbered with x first, then y,
// then z.
struct LaunchShape {
  dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  // It counts blocks. In most launches, each block is a cluster of its own.
  dim3 cluster = {1, 1, 1};
  bool has_explicit_cluster = false;
  // With programmatic dependent launch, it may start while the kernel before it still runs.
  bool may_start_early = false;
};

inline unsigned threads_in(const LaunchShape& shape) {
  return shape.block.x * shape.block.y * shape.block.z;
}

inline std::uint64_t blocks_in(const LaunchShape& shape) {
  return std::uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z;
}

inline uint3 coordinates(std::uint64_t number, dim3 size) {
  const auto row = static_cast<unsigned>(number / size.x);
  return {static_cast<unsigned>(number % size.x), row % size.y, row / size.y};
}

inline uint3 block_at(const LaunchShape& shape, std::uint64_t number) {
  return coordinates(number, shape.grid);
}

inline unsigned blocks_in_cluster(const LaunchShape& shape) {
  return shape.cluster.x * shape.cluster.y * shape.cluster.z;
}

inline std::uint64_t clusters_in(const LaunchShape& shape) {
  return blocks_in(shape) / blocks_in_cluster(shape);
}

inline dim3 grid_of_clusters(const LaunchShape& shape) {
  return {shape.grid.x / shape.cluster.x, shape.grid.y / shape.cluster.y,
          shape.grid.z / shape.cluster.z};
}

inline std::uint64_t cluster_of(const LaunchShape& shape, std::uint64_t block) {
  const uint3 at = block_at(shape, block);
  const dim3 clusters = grid_of_clusters(shape);
  return (std::uint64_t{at.z / shape.cluster.z} * clusters.y + at.y / shape.cluster.y) *
             clusters.x +
         at.x / shape.cluster.x;
}

// A block's *rank* is its number within its cluster. This gives its number within the grid.
inline std::uint64_t block_of_rank(const LaunchShape& shape, std::uint64_t cluster, unsigned rank) {
  if (blocks_in_cluster(shape) == 1) return cluster;
  const uint3 outer = coordinates(cluster, grid_of_clusters(shape));
  const uint3 inner = coordinates(rank, shape.cluster);
  const std::uint64_t x = outer.x * shape.cluster.x + inner.x;
  const std::uint64_t y = outer.y * shape.cluster.y + inner.y;
  const std::uint64_t z = outer.z * shape.cluster.z + inner.z;
  return (z * shape.grid.y + y) * shape.grid.x + x;
}

}  // namespace course::sim
