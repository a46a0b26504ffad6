#pragma once

// This file describes the GPUs whose times can be estimated. It also works out a kernel's
// occupancy: how many of its blocks fit on one SM (streaming multiprocessor) together.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

// The simulator knows the machine code of these compute capabilities.
inline constexpr int kArchitectures[] = {75, 80, 86, 87, 89, 90};

struct Gpu {
  std::string_view name, title;  // Examples are "h100" and "an H100".
  // This is true if the estimates have been compared with times measured on such a GPU.
  bool validated = false;
  int architecture;  // The value 90 means compute capability 9.0.
  int sms;
  double gigahertz, dram_gigabytes;  // These are the SMs' clock, and DRAM's bandwidth in GB/s.
  // Tensor cores draw so much power that the clock falls when a kernel uses them. The clock falls
  // further if they are always busy.
  double tensor_gigahertz = gigahertz, busy_tensor_gigahertz = tensor_gigahertz;
  // This much of L2 can hold distinct data. That is half of L2 on a GPU whose L2 has two halves,
  // because each half keeps a copy of what its SMs read.
  double l2_megabytes;

  // The figures in this group describe one SM.
  int l1_kilobytes, shared_kilobytes;  // Shared memory is taken out of L1.
  int most_warps, most_blocks;
  int float_lanes, double_lanes;  // An SM does this many multiply-adds in a cycle.
  // The tensor cores do this many multiply-adds in a cycle. The three figures are for FP16 with
  // sums in FP32, for FP16 with sums in FP16, and for doubles.
  int tensor_lanes, half_tensor_lanes = tensor_lanes, double_tensor_lanes = double_lanes;
  double mma_share = 0.95;    // mma reaches this share of those rates. Only wgmma reaches 100%.
  double wavefronts = 1;      // L1 and shared memory serve this many wavefronts in a cycle.
  double request_cycles = 1;  // A load or a store takes at least this many cycles.

  // These figures depend on the host and its bus too. The first three are rates in GB/s: for copies
  // of pinned memory, for copies of pageable memory, and for page faults on managed memory.
  double pinned_gigabytes, pageable_gigabytes, fault_gigabytes;
  double launch_microseconds;  // The host spends this time in each launch.

  // cudaGetDeviceProperties also reports the figures in this group.
  std::string_view product;  // An example is "NVIDIA H100 80GB HBM3".
  std::size_t memory_bytes;
  int l2_bytes;  // This is the whole size of L2.
  int memory_kilohertz, memory_bus_bits;
  int copy_engines;

  // A block may always have this much shared memory. A kernel must opt in to get more, up to
  // shared_bytes_opting_in().
  static constexpr std::size_t kSharedBytesForBlock = std::size_t{48} << 10;
  std::size_t shared_bytes_opting_in() const {
    return std::size_t{1024} * shared_kilobytes - reserved_shared_bytes();
  }
  // The driver takes this much shared memory for each block.
  std::size_t reserved_shared_bytes() const { return architecture >= 80 ? 1024 : 0; }
};

std::vector<std::string> gpu_names();
const Gpu& gpu_named(std::string_view name = "h100");  // An unknown name throws InputError.

// The compiler has found that a kernel needs these resources. The first three fields are for one
// thread, and the last is for one block.
struct Resources {
  int registers = 0;
  std::size_t spill_bytes = 0;  // Spills are values that did not fit in the registers.
  std::size_t stack_bytes = 0;  // The stack holds the spills and the arrays in local memory.
  std::size_t shared_bytes = 0;
};

// The result is a text such as "24 registers, no spills, 4.10 kB shared".
std::string describe(const Resources& resources);

struct Occupancy {
  int blocks = 0;               // This many blocks fit on an SM together.
  double percent = 0;           // Their warps are this share of the most that an SM can hold.
  std::string_view limit = {};  // This names the resource that runs out first, such as "registers".
};

Occupancy occupancy(const Gpu& gpu, const Resources& needs, unsigned threads);

}  // namespace course::sim
