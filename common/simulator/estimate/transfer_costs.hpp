#pragma once

// This file says how long a copy, a page fault or an allocation takes when nothing else is going
// on. docs/timeline.md describes these costs.

#include "common/simulator/estimate/managed_pages.hpp"
#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

// Rows is the shape of a copy. A plain copy has one row, and `width` is in bytes.
struct Rows {
  double width, count = 1;

  double bytes() const { return width * count; }
};

enum class HostMemory : std::uint8_t { kPageable, kPinned };
double bus_ms(const Gpu& gpu, const Rows& rows, HostMemory memory);

double fault_ms(const Gpu& gpu, const Migration& migration, Processor to);
double prefetch_ms(const Gpu& gpu, const Migration& migration, Processor to);

// The GPU stands idle for this long between two kernels that the host launches without a pause.
double launch_gap_ms(const Gpu& gpu);

// kPool stands for cudaMallocAsync, and for any small allocation that fits beside an earlier one.
enum class AllocatedBy : std::uint8_t { kMalloc, kMallocHost, kMallocManaged, kRegister, kPool };
double allocation_ms(AllocatedBy by, double bytes);
double free_ms(AllocatedBy by, double bytes);

constexpr double ms_at_rate(double bytes, double gigabytes_per_second) {
  return bytes / gigabytes_per_second / 1e6;
}

}  // namespace course::sim
