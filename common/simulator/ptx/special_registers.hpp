#pragma once

// This file has the registers that tell a thread where it is, such as %tid.x.

#include <string_view>

#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/memory/mapping.hpp"

namespace course::sim::ptx {

struct ThreadPlace {
  const LaunchShape& shape;
  const Gpu& gpu;
  std::size_t static_shared_bytes;
  Address grid_barrier;  // This is where cooperative groups count the blocks that have arrived.
  std::uint64_t block;
  unsigned rank, thread;
};

struct SpecialRegister {
  enum Varies : std::uint8_t { kByThread, kByBlock };

  std::string_view name;
  Varies varies;
  std::uint32_t (*value)(const ThreadPlace& place);
};

int find_special_register(std::string_view name);  // It is -1 if there is none such.
const SpecialRegister& special_register(int which);

}  // namespace course::sim::ptx
