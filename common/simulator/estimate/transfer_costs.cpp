// This file has the formulas for the time of copies, page faults and allocations.

#include "common/simulator/estimate/transfer_costs.hpp"

#include <algorithm>
#include <array>

#include "common/simulator/gpus/host_rates.hpp"

namespace course::sim {
namespace {

struct CallCost {
  double ms, ms_per_megabyte;

  double for_bytes(double bytes) const { return ms + ms_per_megabyte * bytes / 1e6; }
};

struct AllocationCosts {
  CallCost allocate, free;
};

// These costs were fitted in the same way as those of host_rates.hpp. The rows are in the order of
// AllocatedBy, and each pair is {ms, ms_per_megabyte}.
constexpr std::array<AllocationCosts, 5> kAllocationCosts = {{
    {.allocate = {0.052, 0}, .free = {0.040, 0.0005}},    // kMalloc
    {.allocate = {0.8, 0.55}, .free = {0.27, 0.11}},      // kMallocHost
    {.allocate = {0.015, 0}, .free = {0.015, 0.02}},      // kMallocManaged
    {.allocate = {0.07, 0.097}, .free = {0.057, 0.021}},  // kRegister
    {.allocate = {0.0015, 0}, .free = {0.0015, 0}},       // kPool
}};

}  // namespace

double bus_ms(const Gpu& gpu, const Rows& rows, HostMemory memory) {
  const bool is_pinned = memory == HostMemory::kPinned;
  const double rate = is_pinned ? gpu.pinned_gigabytes : gpu.pageable_gigabytes;
  return kCopyStartMs + std::max(ms_at_rate(rows.bytes(), rate),
                                 rows.count * (is_pinned ? kPinnedRowMs : kPageableRowMs));
}

double fault_ms(const Gpu& gpu, const Migration& migration, Processor to) {
  const double moving_ms = ms_at_rate(migration.moved_bytes, gpu.fault_gigabytes);
  if (to == Processor::kHost) {
    const double new_ms = ms_at_rate(migration.new_bytes, kNewHostPagesGigabytes);
    return std::max(migration.blocks * kFaultMs, moving_ms / kHostFaultShare + new_ms);
  }

  // The driver holds back pages that go back and forth, so their faults take twice as long to
  // start.
  const double start_ms = (migration.repeated_bytes > 0 ? 2 : 1) * kFirstFaultMs;
  const double new_ms = ms_at_rate(migration.new_bytes, kNewPageShare * gpu.fault_gigabytes);
  return start_ms + std::max(migration.blocks * kFaultMs, moving_ms + new_ms);
}

// Pages that go to the host need room there, and finding it limits the rate.
double prefetch_ms(const Gpu& gpu, const Migration& migration, Processor to) {
  return kPrefetchCallMs + ms_at_rate(migration.moved_bytes, to == Processor::kGpu
                                                                 ? gpu.pinned_gigabytes
                                                                 : gpu.pageable_gigabytes);
}

double launch_gap_ms(const Gpu& gpu) { return gpu.launch_microseconds / 1000; }

double allocation_ms(AllocatedBy by, double bytes) {
  return kAllocationCosts.at(static_cast<std::size_t>(by)).allocate.for_bytes(bytes);
}

double free_ms(AllocatedBy by, double bytes) {
  return kAllocationCosts.at(static_cast<std::size_t>(by)).free.for_bytes(bytes);
}

}  // namespace course::sim
