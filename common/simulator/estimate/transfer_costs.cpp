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

// These were fitted as host_rates.hpp was. They are in the order of AllocatedBy.
constexpr std::array<AllocationCosts, 5> kAllocationCosts = {{
    {{0.052, 0}, {0.040, 0.0005}},
    {{0.8, 0.55}, {0.27, 0.11}},
    {{0.015, 0}, {0.015, 0.02}},
    {{0.07, 0.097}, {0.057, 0.021}},
    {{0.0015, 0}, {0.0015, 0}},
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

  // The driver holds back pages that go to and fro, so their faults start twice as slowly.
  const double start_ms = (migration.repeated_bytes > 0 ? 2 : 1) * kFirstFaultMs;
  const double new_ms = ms_at_rate(migration.new_bytes, kNewPageShare * gpu.fault_gigabytes);
  return start_ms + std::max(migration.blocks * kFaultMs, moving_ms + new_ms);
}

// On their way to the host, the pages need room there, and that sets the pace.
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
