#pragma once

// This file defines what `./course calibrate` measures, and declares the functions that measure it.
// Those functions run probes, which are small benchmarks that each measure one rate.

#include <optional>
#include <string>
#include <vector>

namespace course::calibrate {

// The driver reports these.
struct Properties {
  std::string product;
  int compute_capability = 0;  // This is 86 for 8.6.
  int sms = 0, most_warps = 0, most_blocks = 0, shared_kilobytes = 0, l2_kilobytes = 0;
  int memory_mebibytes = 0, memory_megahertz = 0, memory_bus_bits = 0, copy_engines = 0;
};

// Apart from the clocks, each field is the work that one SM does in one cycle.
struct SmRates {
  double gigahertz = 0, tensor_gigahertz = 0, busy_tensor_gigahertz = 0;
  double floats = 0, doubles = 0;  // These fields and the mma fields count multiply-adds.
  double mma_with_float_sums = 0, mma_with_half_sums = 0;
  std::optional<double> mma_of_doubles = {};  // This needs compute capability 8.0.
  double shared_wavefronts = 0, shared_requests = 0;
};

// This is the rate at which all SMs read an array of one size again and again.
struct Rereading {
  double megabytes, gigabytes_per_second;
};

struct MemoryRates {
  double dram_gigabytes = 0;               // This is in GB/s.
  std::vector<Rereading> rereadings = {};  // The smallest array comes first.
};

// These rates depend on the host and its bus as much as on the GPU. Each `gigabytes` is in GB/s.
struct HostRates {
  double pinned_gigabytes = 0, pageable_gigabytes = 0;
  std::optional<double> fault_gigabytes = {};  // Not every system moves managed pages on demand.
  double launch_microseconds = 0;
};

struct Measurements {
  Properties properties;
  SmRates sm;
  MemoryRates memory;
  HostRates host;
};

// Only the build for a real GPU has these functions. Each throws CudaError if a CUDA call fails.
SmRates measure_sms(const Properties& gpu);
MemoryRates measure_memory(const Properties& gpu);
HostRates measure_host();

}  // namespace course::calibrate
