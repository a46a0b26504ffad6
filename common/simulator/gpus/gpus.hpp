#pragma once

// The GPUs that a time can be estimated for, by their makers' figures, and what fits on their SMs.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

struct Gpu {
  std::string_view name, title;  // "h100", "an H100"
  bool validated = false;        // Whether estimates have been held against such a GPU's times.
  int architecture;              // 90 for compute capability 9.0.
  int sms;
  double gigahertz, dram_gigabytes;  // The second is for each second.
  double l2_megabytes;               // Half of it, where each half copies what it reads.

  // In each SM.
  int l1_kilobytes, shared_kilobytes;  // Shared memory is taken out of L1.
  int most_warps, most_blocks;
  int float_lanes, double_lanes, tensor_lanes;  // Multiply-adds in a cycle; the last are FP16.
  double wavefronts = 1;                        // In a cycle.
};

std::vector<std::string> gpu_names();
const Gpu& gpu_named(std::string_view name = "h100");  // Throws InputError.

// What the compiler found a kernel to need.
struct Resources {
  int registers = 0;            // For each thread. 0 if no compiler was asked.
  std::size_t spill_bytes = 0;  // For each thread: what did not fit in them.
  std::size_t stack_bytes = 0;  // For each thread: its spills, and its arrays in local memory.
  std::size_t shared_bytes = 0;
};

struct Occupancy {
  int blocks = 0;  // That fit on an SM together.
  double percent = 0;
  std::string_view limit = {};  // "registers"
};

Occupancy occupancy(const Gpu& gpu, const Resources& needs, unsigned threads);

}  // namespace course::sim
