#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>

namespace course::sim {

// What stands between <<< and >>>. Blocks and threads are numbered with x first, then y, then z.
struct LaunchShape {
  dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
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

}  // namespace course::sim
