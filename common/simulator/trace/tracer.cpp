#include "common/simulator/trace/tracer.hpp"

#include <algorithm>
#include <bit>

#include "common/simulator/diagnosis/findings.hpp"
#include "common/simulator/diagnosis/symbols.hpp"

namespace course::sim {

Tracer::Tracer(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call,
               const Recording::Options& limits)
    : arrays_(site, call),
      trails_(std::size_t{shape.block.x} * shape.block.y * shape.block.z),
      threads_(trails_.size()),
      limits_(limits) {}

Tracer::Next Tracer::check_and_count(Array* array, const Access& access) {
  thread().returned_at = 0;  // That return only left a helper function.
  ++block_accesses_;

  if (!array) return reject(array, access);
  const Region& region = array->region;
  const std::size_t offset = access.address - region.start;
  if (offset >= region.bytes || offset + access.width > region.bytes ||
      (access.address & (access.width - 1)) || region.freed_at ||
      region.kind == MemoryKind::kHost) {
    return reject(array, access);
  }
  if (checks().has_questions())
    checks().check_array(access, culprit(access), array->target(access.address, access.width));
  if (region.kind == MemoryKind::kConstant) return Next::kGoOn;

  const bool shared = region.kind == MemoryKind::kShared;
  if (shared) {
    races_.check_shared(*array, access, index_);
    const bool reads = access.action == Action::kRead;
    shared_reads_ += reads;
    shared_reads_beside_copies_ += reads && thread().copies_under_way > 0;
    thread().copies_under_way += access.action == Action::kCopy;
  } else {
    ++thread().global_accesses;
    if (region.set) check_if_set(*array, access);
    races_.check_global(*array, access, index_);
  }

  if (access.action == Action::kCopy) return Next::kGoOn;  // The hardware does not count it either.
  const Operation load = shared ? Operation::kSharedLoad : Operation::kGlobalLoad;
  const Operation store = shared ? Operation::kSharedStore : Operation::kGlobalStore;
  const Operation atomic = shared ? Operation::kSharedAtomic : Operation::kGlobalAtomic;
  trail_->access(access.code,
                 access.action == Action::kRead    ? load
                 : access.action == Action::kWrite ? store
                                                   : atomic,
                 array->traced_start + offset, access.width);
  return Next::kGoOn;
}

void Tracer::check_if_set(const Array& array, const Access& access) {
  SetBytes& set = *array.region.set;
  const Target what = array.target(access.address, access.width);
  const bool needs_a_value =
      access.needs_a_value() || (access.starts_struct && access.action == Action::kRead);
  if (needs_a_value && set.count(what.offset, access.width) == 0) {
    flag({Fault::kUninitialised, access.code},
         [&] { return explain_unset_global(culprit(access), what); });
  }
  if (access.action != Action::kRead) set.add(what.offset, access.width);
}

// An access near an array lands in a red zone and does no harm, so the kernel goes on and may
// reveal more. Anywhere else it could wreck the simulator itself.
Tracer::Next Tracer::reject(const Array* array, const Access& access) {
  const Address address = access.address;
  const int width = access.width;
  const Culprit who = culprit(access);
  if (!array || array->region.kind == MemoryKind::kHost) {
    flag({Fault::kHostPointer, who.code},
         [&] { return explain_stray_pointer(who, arrays_.trace_back(address)); });
    return Next::kStop;
  }
  const Region& region = array->region;
  const Target what = array->target(address, width);
  if (region.freed_at) {
    flag({Fault::kUseAfterFree, who.code}, [&] { return explain_use_after_free(who, what); });
  } else if (region.contains(address) && address % width != 0) {
    flag({Fault::kMisaligned, who.code}, [&] { return explain_misaligned(who, what); });
  } else {
    flag({Fault::kOutOfBounds, who.code}, [&] { return explain_out_of_bounds(who, what); });
    // A __device__ variable has no red zones.
    if (region.name && region.kind != MemoryKind::kShared) return Next::kStop;
  }
  return Next::kGoOn;
}

void Tracer::note_write_in_program(const Access& access) {
  written_in_program_[access.code] = access.address;
}

std::vector<Address> Tracer::written_in_program() const {
  std::vector<Address> addresses;
  addresses.reserve(written_in_program_.size());
  for (const auto& [code, address] : written_in_program_) addresses.push_back(address);
  return addresses;
}

// From here on the copy is an ordinary write, which other threads need a barrier to see.
void Tracer::copy_arrives(Address address, int width) {
  --thread().copies_under_way;
  Array* array = arrays_.find(address);
  if (!array || !array->cells || address % width != 0) return;
  if (!array->region.contains(address) || !array->region.contains(address + width - 1)) return;
  array->cells->for_each(address - array->region.start, width, [&](Cell& cell, int) {
    cell.writer = clock_.stamp(index_, cell.writer.code(), Action::kWrite);
  });
}

Tracer::Next Tracer::give_up(Code code) const {
  flag({Fault::kEndlessLoop, code}, [&] {
    return explain_endless_loop({clock_.block(), index_, code}, trips_);
  });
  return Next::kStop;
}

void Tracer::start_block(unsigned number) {
  clock_.start_block(number);
  for (Trail& trail : trails_) trail.start();
  for (unsigned i = 0; i < threads_.size(); ++i) {
    threads_[i].returned_at = threads_[i].global_accesses = threads_[i].copies_under_way = 0;
    threads_[i].checks.start(i);
  }
  trips_ = block_accesses_ = 0;
}

void Tracer::finish_block() {
  if (guess) guess->end_block();
  races_.report_unwritten_reads();
  for (const Thread& thread : threads_) {
    global_accesses_ += thread.global_accesses;
    most_accesses_ = std::max(most_accesses_, thread.global_accesses);
  }
}

Names Tracer::names() const {
  return {line_of, [this](std::uint64_t number) { return arrays_.all()[number].name; }};
}

void Tracer::finish(LaunchCounters& launch, double scale) {
  races_.report_peeks();
  tally_.finish(names(), launch, scale);
  if (launch.is_sampled) return;
  launch.accesses = global_accesses_;
  launch.most_accesses = most_accesses_;
  launch.shared_reads = shared_reads_;
  launch.shared_reads_beside_copies = shared_reads_beside_copies_;
  for (const Array& array : arrays_.all()) {
    if (array.bytes_written > 0 && !array.has_type) return void(launch.outputs = 0);
    launch.outputs += array.bytes_written / array.region.layout.element_bytes;
  }
}

std::vector<Footprint> Tracer::footprints() {
  std::vector<Footprint> all;
  for (Array& array : arrays_.all()) {
    for (Footprint& footprint : array.used) {
      footprint.tidy();
      if (!footprint.ranges.empty()) all.push_back(std::move(footprint));
    }
  }
  return all;
}

void Tracer::warp_rests(unsigned warp, std::uint32_t paused_lanes) {
  const std::span<Trail> from_warp = std::span(trails_).subspan(std::size_t{warp} * kLanes);
  Trail::walk(from_warp.first(std::min<std::size_t>(kLanes, from_warp.size())), paused_lanes,
              [&](Code code, const Request& request) {
                if (request.width == 0) {
                  tally_.add_steps(code, 1, std::popcount(request.lanes));
                  if (guess) guess->step(warp, code);
                } else {
                  tally_.add(code, request);
                  if (guess) guess->access(warp, code, request);
                }
              });
}

void Tracer::block_meets(const std::vector<Code>& barrier_of_thread) {
  unsigned first = 0;
  while (!barrier_of_thread[first]) ++first;
  const Culprit waiting{clock_.block(), first, barrier_of_thread[first]};

  for (unsigned thread = 0; thread < barrier_of_thread.size(); ++thread) {
    const Code barrier = barrier_of_thread[thread], returned_at = threads_[thread].returned_at;
    if (barrier == waiting.code) continue;
    if (barrier) {
      flag({Fault::kSkippedBarrier, waiting.code, barrier}, [&] {
        return explain_different_barriers(waiting, {waiting.block, thread, barrier});
      });
    } else if (returned_at) {
      flag({Fault::kEarlyReturn, returned_at}, [&] {
        return explain_early_return({waiting.block, thread, returned_at}, waiting);
      });
    } else {
      flag({Fault::kSkippedBarrier, waiting.code},
           [&] { return explain_skipped_barrier(thread, waiting); });
    }
  }
  races_.report_unwritten_reads();
  clock_.block_meets();
  if (guess) guess->barrier();
}

}  // namespace course::sim
