#pragma once

// The GPUs that a time can be estimated for, by their makers' figures, and what fits on their SMs.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

// The simulator knows the code of these compute capabilities.
inline constexpr int kArchitectures[] = {75, 80, 86, 87, 89, 90};

struct Gpu {
  std::string_view name, title;  // "h100", "an H100"
  bool validated = false;        // Whether estimates have been held against such a GPU's times.
  int architecture;              // 90 for compute capability 9.0.
  int sms;
  double gigahertz, dram_gigabytes;  // The second is for each second.
  // Tensor cores draw so much power that the clock falls when a kernel uses them, and falls
  // further if they are always busy.
  double tensor_gigahertz = gigahertz, busy_tensor_gigahertz = tensor_gigahertz;
  double l2_megabytes;  // Half of it, where each half copies what it reads.

  // In each SM.
  int l1_kilobytes, shared_kilobytes;  // Shared memory is taken out of L1.
  int most_warps, most_blocks;
  int float_lanes, double_lanes;  // Multiply-adds in a cycle.
  // The tensor cores' multiply-adds in a cycle: of FP16 with sums in FP32, of FP16 with sums in
  // FP16, and of doubles.
  int tensor_lanes, half_tensor_lanes = tensor_lanes, double_tensor_lanes = double_lanes;
  double mma_share = 0.95;    // Of those rates, which mma can reach. Only wgmma reaches all.
  double wavefronts = 1;      // In a cycle.
  double request_cycles = 1;  // The least that a load or a store takes.

  // These depend on the host and its bus too. The first three are for each second: copies of pinned
  // and of pageable memory, and managed memory that a kernel fetches by page faults.
  double pinned_gigabytes, pageable_gigabytes, fault_gigabytes;
  double launch_microseconds;  // The host spends this in each launch.

  // What else cudaGetDeviceProperties reports.
  std::string_view product;  // "NVIDIA H100 80GB HBM3"
  std::size_t memory_bytes;
  int l2_bytes;  // All of it.
  int memory_kilohertz, memory_bus_bits;
  int copy_engines;

  // A block may have so much shared memory. It has to opt in to get more than the first.
  static constexpr std::size_t kSharedBytesForBlock = std::size_t{48} << 10;
  std::size_t shared_bytes_opting_in() const {
    return std::size_t{1024} * shared_kilobytes - reserved_shared_bytes();
  }
  std::size_t reserved_shared_bytes() const {
    return architecture >= 80 ? 1024 : 0;
  }  // For each block.
};

std::vector<std::string> gpu_names();
const Gpu& gpu_named(std::string_view name = "h100");  // Throws InputError.

// What the compiler found a kernel to need.
struct Resources {
  int registers = 0;            // For each thread.
  std::size_t spill_bytes = 0;  // For each thread: what did not fit in them.
  std::size_t stack_bytes = 0;  // For each thread: its spills, and its arrays in local memory.
  std::size_t shared_bytes = 0;
};

std::string describe(const Resources& resources);  // "24 registers, no spills, 4.10 kB shared"

struct Occupancy {
  int blocks = 0;  // That fit on an SM together.
  double percent = 0;
  std::string_view limit = {};  // "registers"
};

Occupancy occupancy(const Gpu& gpu, const Resources& needs, unsigned threads);

}  // namespace course::sim
