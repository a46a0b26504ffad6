// This file is the part of the Schedule for copies, fills and managed memory.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "common/simulator/estimate/schedule.hpp"
#include "common/simulator/gpus/host_rates.hpp"
#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/memory/global_memory.hpp"

namespace course::sim {
namespace {

// The operating system gives a large array from malloc its pages only when they are first written.
// The program really runs here, so mincore() can say which pages are still missing.
double bytes_without_pages(const Range& range) {
  constexpr std::size_t kLeastBytes = 1 << 20;  // A smaller array may reuse the pages of another.
  if (range.bytes < kLeastBytes) return 0;
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(range.bytes / page_bytes);
  void* const first = reinterpret_cast<void*>(range.start / page_bytes * page_bytes);
  if (mincore(first, pages.size() * page_bytes, pages.data()) != 0) return 0;
  const auto is_missing = [](unsigned char page) { return (page & 1) == 0; };
  return static_cast<double>(page_bytes * std::ranges::count_if(pages, is_missing));
}

Flow flow_through(const Range& range, const Rows& rows, bool stores) {
  return {stores, rows.bytes(), rows.bytes(), range.start, static_cast<double>(range.bytes)};
}

bool is_pinned_address(Address address) {
  const Region* region = GlobalMemory::instance().find(address);
  return region && region->kind == MemoryKind::kPinned;
}

}  // namespace

ManagedPages& Schedule::pages_of(const Region& managed) {
  return managed_.try_emplace(managed.start, managed).first->second;
}

void Schedule::wait_for_faults(const StreamCall& call, const Migration& migration) {
  if (migration.blocks == 0) return;
  const bool is_new = migration.new_bytes > migration.moved_bytes;
  const Span span{.activity = is_new ? Activity::kNewGpuPages : Activity::kKernelFaults,
                  .code = call.code,
                  .bytes = is_new ? migration.new_bytes : migration.moved_bytes,
                  .is_repeat = 2 * migration.repeated_bytes > migration.moved_bytes};
  occupy(inbound_, call, span, fault_ms(gpu_, migration, Processor::kGpu));
}

// A kernel stands still while it waits for managed pages, so that time adds to the kernel's own. A
// kernel goes on while it reads pinned memory, so then only the longer of the two times counts.
void Schedule::reach_host_memory(const StreamCall& call, const std::vector<Flow>& flows,
                                 double kernel_ms) {
  Migration faults;
  double loaded = 0, stored = 0;
  bool is_repeat = true;
  for (const Flow& flow : flows) {
    const Region* region = GlobalMemory::instance().find(flow.start);
    if (!region || !region->is_for_host_too()) continue;
    if (region->kind == MemoryKind::kManaged) {
      const Range range{flow.start, static_cast<std::size_t>(flow.extent)};
      const Migration more = pages_of(*region).access(Processor::kGpu, range, flow.stores,
                                                      flow.fetched / kDramBurstBytes);
      faults += more;
      if (more.remote_bytes == 0) continue;
    }
    (flow.stores ? stored : loaded) += flow.fetched;
    is_repeat &= !earlier_transfers_.emplace(flow.start, flow.stores, flow.extent).second;
  }
  wait_for_faults(call, faults);

  const double bus_ms = ms_at_rate(std::max(loaded, stored), gpu_.pinned_gigabytes);
  if (bus_ms <= kernel_ms) return;
  const Span span{.activity = Activity::kRemoteAccess,
                  .code = call.code,
                  .bytes = loaded + stored,
                  .is_repeat = is_repeat};
  occupy(loaded >= stored ? inbound_ : outbound_, call, span, bus_ms - kernel_ms);
}

// A copy uses managed pages where they are, and puts new pages on the GPU.
bool Schedule::is_on_host(const StreamCall& call, const Range& range, bool is_written) {
  const Region* region = GlobalMemory::instance().find(range.start);
  if (!region || region->kind == MemoryKind::kPinned) return true;
  if (region->kind != MemoryKind::kManaged) return false;
  ManagedPages& pages = pages_of(*region);
  if (pages.is_only_on_host(range.start)) return true;
  wait_for_faults(call, pages.access(Processor::kGpu, range, is_written));
  return false;
}

// The driver does a fill, or a copy within the GPU, with a kernel of its own. So the data goes
// through L2, and stays there.
void Schedule::work_in_dram(const StreamCall& call, const Span& span, const Rows& rows,
                            const std::vector<Flow>& flows) {
  const Traffic dram = l2_.run_launch(flows);
  const double l2_gigabytes = gpu_.sms * gpu_.gigahertz * kL2WriteSectors * kSectorBytes;
  const double ms =
      std::max({ms_at_rate(dram.read + dram.written, kDramShare * gpu_.dram_gigabytes),
                ms_at_rate(rows.bytes(), l2_gigabytes), rows.count * kDeviceRowMs});
  run_on_sms(call, span, ms, std::min(1.0, rows.bytes() / (gpu_.sms * kSmallCopyBytes)));
}

void Schedule::cross_bus(const StreamCall& call, const Copy& copy, Span span) {
  const bool goes_in = span.activity == Activity::kCopyIn;
  span.is_pageable = !is_pinned_address(goes_in ? copy.from.start : copy.to.start);
  if (span.is_pageable && !goes_in && !is_warmed_up_) {
    const double bytes = std::min(span.bytes, bytes_without_pages(copy.to));
    if (bytes > kSmallCopyBytes) {
      host_ms_ = std::max(host_ms_, call.stream_ms);
      occupy_host({Activity::kNewHostPages, call.code}, ms_at_rate(bytes, kNewHostPagesGigabytes));
      call.stream_ms = host_ms_;
    }
  }
  // A GPU with one copy engine moves data in one direction at a time.
  occupy(goes_in || gpu_.copy_engines < 2 ? inbound_ : outbound_, call, span,
         bus_ms(gpu_, copy.rows, span.is_pageable ? HostMemory::kPageable : HostMemory::kPinned));

  // The host's own thread moves pageable memory into a pinned buffer, piece by piece. Only a small
  // copy fits there whole, and only then can the call return before its stream is ready.
  if (!span.is_pageable || call.is_in_graph) return;
  if (goes_in && span.bytes <= kSmallCopyBytes) {
    host_ms_ += ms_at_rate(span.bytes, gpu_.pageable_gigabytes);
  } else {
    host_waits_until(call.stream_ms, call.code);
  }
}

void Schedule::copy(const StreamCall& call, const Copy& copy) {
  make_call(call, kCopyCallShare);
  const bool from_host = is_on_host(call, copy.from, false),
             to_host = is_on_host(call, copy.to, true);
  const double bytes = copy.rows.bytes();
  const Span span{
      .activity = to_host     ? Activity::kCopyOut
                  : from_host ? Activity::kCopyIn
                              : Activity::kCopyWithin,
      .code = call.code,
      .bytes = bytes,
      .is_repeat = !earlier_transfers_.emplace(copy.to.start, copy.from.start, bytes).second};
  if (span.activity == Activity::kCopyWithin) {
    make_call(call, 1 - kCopyCallShare);  // Such a copy costs the host as much as a launch.
    work_in_dram(
        call, span, copy.rows,
        {flow_through(copy.from, copy.rows, false), flow_through(copy.to, copy.rows, true)});
  } else {
    cross_bus(call, copy, span);
  }
  if (copy.is_waited_for && !call.is_in_graph) host_waits_until(call.stream_ms, call.code);
}

void Schedule::fill(const StreamCall& call, const Range& range, const Rows& rows) {
  make_call(call, rows.bytes() <= kSmallCopyBytes ? kCopyCallShare : 1);
  const Span span{.activity = Activity::kFill, .code = call.code, .bytes = rows.bytes()};
  if (is_on_host(call, range, true)) {
    occupy(outbound_, call, span, bus_ms(gpu_, rows, HostMemory::kPinned));
  } else {
    work_in_dram(call, span, rows, {flow_through(range, rows, true)});
  }
}

void Schedule::prefetch(const StreamCall& call, const Region& managed, const Range& range,
                        Processor to) {
  make_call(call, 1);
  const Migration migration = pages_of(managed).prefetch(to, range);
  const bool goes_in = to == Processor::kGpu;
  const Span span{.activity = goes_in ? Activity::kPrefetchIn : Activity::kPrefetchOut,
                  .code = call.code,
                  .bytes = migration.moved_bytes};
  occupy(goes_in ? inbound_ : outbound_, call, span, prefetch_ms(gpu_, migration, to));
}

Range Schedule::host_touches(Code code, const Region& managed, const Range& access, bool writes) {
  ManagedPages& pages = pages_of(managed);
  Migration migration = pages.access(Processor::kHost, access, writes);
  if (migration.blocks > 0) {
    const Activity activity = migration.new_bytes > migration.moved_bytes ? Activity::kNewHostPages
                                                                          : Activity::kHostFaults;
    // A loop meets one page after another, in one array or in several. All those faults make one
    // span.
    const bool goes_on = !spans_.empty() && spans_.back().activity == activity &&
                         spans_.back().end_ms == host_ms_ && calls_ == calls_at_host_fault_;
    if (!goes_on) {
      blocks_of_host_faults_.clear();
      spans_.push_back({.activity = activity,
                        .code = code,
                        .start_ms = host_ms_,
                        .is_repeat = migration.repeated_bytes > 0});
    }
    if (!blocks_of_host_faults_.insert(access.start / kManagedBlockBytes).second)
      --migration.blocks;
    calls_at_host_fault_ = calls_;
    spans_.back().bytes += migration.moved_bytes + migration.new_bytes;
    spans_.back().end_ms = host_ms_ += fault_ms(gpu_, migration, Processor::kHost);
  }
  return pages.settled_around(access, writes);
}

}  // namespace course::sim
