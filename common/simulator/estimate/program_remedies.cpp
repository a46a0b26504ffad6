// This file has one function for each remedy for a whole program. Each function adds up the charges
// that have its cause, and works out the time that would be left.

#include "common/simulator/estimate/program_remedies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/estimate/transfer_costs.hpp"
#include "common/simulator/gpus/host_rates.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// A call that is made kCallsInLoop times counts as being in a loop. Some remedies need kManyCalls.
constexpr std::size_t kCallsInLoop = 3, kManyCalls = 10;

ChargeSum sum_of(const ProgramEstimate& program, Activity activity) {
  return sum_if(program, [=](const Charge& charge) { return charge.activity == activity; });
}

bool is_free(const Charge& charge) { return charge.activity == Activity::kFree; }

bool is_page_fault(const Charge& charge) {
  return charge.activity == Activity::kKernelFaults || charge.activity == Activity::kHostFaults;
}

bool is_repeated(const Charge& charge) { return charge.repeats + 1 >= kCallsInLoop; }

// A copy is small if the call takes longer than the bytes do.
bool is_small(const Charge& charge) {
  return charge.bytes <= kSmallCopyBytes * static_cast<double>(charge.calls);
}

bool has_charge_at(const ProgramEstimate& program, const SourceLine& where,
                   bool (*is_of_kind)(const Charge&)) {
  return std::ranges::any_of(program.charges, [&](const Charge& charge) {
    return is_of_kind(charge) && charge.where == where;
  });
}

// A copy or a free makes the host wait. So it also costs a longer gap before the next kernel.
double ms_of_gaps_after(const ProgramEstimate& program, bool (*is_of_kind)(const Charge&)) {
  const ChargeSum gaps = sum_if(program, [&](const Charge& charge) {
    return charge.activity == Activity::kWaitGap &&
           has_charge_at(program, charge.where, is_of_kind);
  });
  return std::max(0.0, gaps.ms - gaps.calls * launch_gap_ms(*program.gpu));
}

std::optional<Remedy> keep_data_on_gpu(const ProgramEstimate& program) {
  const auto counts = [](const Charge& charge) {
    return is_bus_copy(charge) && is_repeated(charge) && !is_small(charge);
  };
  const ChargeSum copies = sum_if(program, counts);
  if (!copies) return std::nullopt;
  return Remedy{
      fmt::format("the copies{} move the same arrays again and again. Keep the data on the GPU "
                  "between steps, and copy only what the host really changes or needs.",
                  copies.where()),
      program.ms - copies.ms * copies.repeated_bytes / copies.bytes};
}

std::optional<Remedy> gather_small_copies(const ProgramEstimate& program) {
  const ChargeSum copies = sum_if(program, [](const Charge& charge) {
    return is_bus_copy(charge) && is_small(charge) && charge.calls >= kManyCalls &&
           2 * charge.repeats < charge.calls;
  });
  if (!copies) return std::nullopt;
  return Remedy{
      fmt::format("the {} copies{} move only {} each, so the calls take longer than the "
                  "bytes do. Gather the data into one copy; cudaMemcpy2D takes many rows.",
                  copies.count(), copies.where(), as_bytes(copies.bytes / copies.calls)),
      program.ms - copies.ms + bus_ms(*program.gpu, {copies.bytes}, HostMemory::kPageable)};
}

std::optional<Remedy> copy_less_often(const ProgramEstimate& program) {
  const ChargeSum copies = sum_if(program, [](const Charge& charge) {
    return is_bus_copy(charge) && is_small(charge) && charge.calls >= kManyCalls &&
           2 * charge.repeats >= charge.calls;
  });
  if (!copies) return std::nullopt;
  const double lost = copies.ms + ms_of_gaps_after(program, is_bus_copy);
  return Remedy{fmt::format("the {} small copies{} each hold up the GPU. Pass small values as the "
                            "kernel's arguments, and fetch a result only in every tenth step.",
                            copies.count(), copies.where()),
                program.ms - 0.9 * lost};
}

std::optional<Remedy> pin_memory(const ProgramEstimate& program) {
  const auto [copies, saved_ms, cost_ms] = pinning_for(program);
  if (!copies) return std::nullopt;
  return Remedy{fmt::format("the copies{} use pageable memory, which goes through a buffer of the "
                            "driver's. Allocate it once with cudaMallocHost, which pins it.",
                            copies.where()),
                program.ms - saved_ms + cost_ms};
}

// A pipeline has three stages: copying in, the kernels, and copying out. With 8 chunks, the two
// shorter stages are hidden, apart from one chunk of each.
std::optional<Remedy> overlap_in_streams(const ProgramEstimate& program) {
  constexpr double kChunks = 8;
  const auto pinned = [&](Activity direction) {
    return sum_if(program, [=](const Charge& charge) {
      return charge.activity == direction && !charge.is_pageable && !is_small(charge) &&
             !is_repeated(charge);
    });
  };
  const ChargeSum in = pinned(Activity::kCopyIn), out = pinned(Activity::kCopyOut);
  const ChargeSum kernels = sum_of(program, Activity::kKernel);
  if ((!in && !out) || !kernels) return std::nullopt;
  const double longest = std::max({in.busy_ms, out.busy_ms, kernels.ms});
  const double overlapped = longest + (in.busy_ms + out.busy_ms + kernels.ms - longest) / kChunks;
  return Remedy{
      fmt::format("the copies{} and the kernels take turns. Cut the work into 8 chunks, and "
                  "give each chunk's cudaMemcpyAsync and kernel a stream of their own. "
                  "Work in the default stream waits for all the others.",
                  (in ? in : out).where()),
      program.ms - (in.ms + out.ms + kernels.ms) + overlapped};
}

std::optional<Remedy> keep_pages_on_gpu(const ProgramEstimate& program) {
  const ChargeSum faults = sum_if(
      program, [](const Charge& charge) { return is_page_fault(charge) && is_repeated(charge); });
  if (!faults) return std::nullopt;
  return Remedy{
      fmt::format("the host and the GPU take turns with the same managed pages{}, so the "
                  "pages go back and forth. Leave the data to kernels until the loop ends.",
                  faults.where()),
      program.ms - faults.ms * faults.share_repeated()};
}

std::optional<Remedy> prefetch_pages(const ProgramEstimate& program) {
  const auto faults_of = [&](Activity side) {
    return sum_if(program, [=](const Charge& charge) {
      // A prefetch is slow to start, so it does not pay for a few pages.
      return charge.activity == side &&
             charge.busy_ms > 2 * kPrefetchCallMs * static_cast<double>(charge.calls);
    });
  };
  const ChargeSum in = faults_of(Activity::kKernelFaults), out = faults_of(Activity::kHostFaults);
  if (!in && !out) return std::nullopt;
  std::string advice;
  if (in) {
    advice = fmt::format(
        "the host used this managed memory last, so the kernel{} waits for {} of "
        "page faults. Prefetch it with cudaMemPrefetchAsync, or fill it on the GPU.",
        in.where(), as_bytes(in.bytes));
  }
  if (out) {
    advice += fmt::format("{} host{} waits for {} of page faults. Prefetch that to the host first.",
                          in ? " The" : "the", out.where(), as_bytes(out.bytes));
  }
  const auto prefetched = [&](const ChargeSum& faults, Processor to) {
    return (faults.calls - 1) * kPrefetchCallMs + prefetch_ms(*program.gpu, {faults.bytes}, to);
  };
  return Remedy{advice, program.ms - in.ms - out.ms + prefetched(in, Processor::kGpu) +
                            prefetched(out, Processor::kHost)};
}

std::optional<Remedy> allocate_on_gpu(const ProgramEstimate& program) {
  const ChargeSum touches = sum_of(program, Activity::kNewGpuPages);
  if (!touches) return std::nullopt;
  return Remedy{fmt::format("managed memory gets its pages only at its first use{}. Use cudaMalloc "
                            "for an array that the host hardly touches.",
                            touches.where()),
                program.ms - touches.ms + touches.calls * allocation_ms(AllocatedBy::kMalloc, 0)};
}

std::optional<Remedy> copy_to_gpu_first(const ProgramEstimate& program) {
  const ChargeSum accesses = sum_if(program, [](const Charge& charge) {
    return charge.activity == Activity::kRemoteAccess && is_repeated(charge);
  });
  if (!accesses) return std::nullopt;
  return Remedy{
      fmt::format("the kernel{} reaches the host's memory across the bus in every launch. "
                  "Copy the data into memory from cudaMalloc once.",
                  accesses.where()),
      program.ms - accesses.ms * accesses.share_repeated()};
}

std::optional<Remedy> swap_pointers(const ProgramEstimate& program) {
  const ChargeSum copies = sum_if(program, [](const Charge& charge) {
    return charge.activity == Activity::kCopyWithin && is_repeated(charge);
  });
  if (!copies) return std::nullopt;
  return Remedy{fmt::format("every step copies one array to another on the GPU{}. If the next step "
                            "overwrites the first array, swap the two pointers instead.",
                            copies.where()),
                program.ms - copies.ms};
}

std::optional<Remedy> allocate_once(const ProgramEstimate& program) {
  const ChargeSum allocations = sum_if(program, [](const Charge& charge) {
    return charge.activity == Activity::kAllocation && is_repeated(charge);
  });
  if (!allocations) return std::nullopt;
  const ChargeSum frees =
      sum_if(program, [](const Charge& charge) { return is_free(charge) && is_repeated(charge); });
  const double lost = allocations.ms + frees.ms + ms_of_gaps_after(program, is_free);
  return Remedy{fmt::format("memory is allocated {} times{}, and freed again. Allocate it once, "
                            "before the loop.",
                            allocations.count(), allocations.where()),
                program.ms - lost * allocations.share_repeated()};
}

std::optional<Remedy> wait_once(const ProgramEstimate& program) {
  const ChargeSum gaps = sum_if(program, [&](const Charge& charge) {
    return charge.activity == Activity::kWaitGap && charge.calls >= kManyCalls &&
           !has_charge_at(program, charge.where, is_bus_copy) &&
           !has_charge_at(program, charge.where, is_free);
  });
  if (!gaps) return std::nullopt;
  return Remedy{
      fmt::format("the host waits {} times{}, and each time the GPU runs out of work. The "
                  "kernels of a stream run in order anyway, so wait only after the last.",
                  gaps.count(), gaps.where()),
      program.ms - gaps.ms + gaps.calls * launch_gap_ms(*program.gpu)};
}

std::optional<Remedy> launch_as_graph(const ProgramEstimate& program) {
  const ChargeSum gaps = sum_if(program, [](const Charge& charge) {
    return charge.activity == Activity::kLaunchGap && charge.calls >= kManyCalls &&
           !charge.is_in_graph;
  });
  if (!gaps) return std::nullopt;
  constexpr double kNodes = 20;  // The advice suggests a graph of this many kernels.
  return Remedy{
      fmt::format("the {} kernels{} are so short that launching them takes longer. Do more "
                  "work in each launch, or capture 20 of them in a CUDA graph and "
                  "launch that repeatedly.",
                  gaps.count(), gaps.where()),
      program.ms - gaps.ms + gaps.calls * kGapInGraphMs + kNodes * kInstantiateNodeMs};
}

}  // namespace

Pinning pinning_for(const ProgramEstimate& program) {
  const ChargeSum copies =
      sum_if(program, [](const Charge& charge) { return charge.is_pageable && !is_small(charge); });
  const double pinned_ms = bus_ms(*program.gpu, {copies.bytes}, HostMemory::kPinned);
  const double bytes = copies.bytes - copies.repeated_bytes;
  return {
      copies, std::max(0.0, copies.ms - pinned_ms),
      allocation_ms(AllocatedBy::kMallocHost, bytes) + free_ms(AllocatedBy::kMallocHost, bytes)};
}

std::vector<Remedy> remedies_for(const ProgramEstimate& program) {
  std::vector<Remedy> remedies;
  for (const auto find :
       {keep_data_on_gpu, gather_small_copies, copy_less_often, pin_memory, overlap_in_streams,
        keep_pages_on_gpu, prefetch_pages, allocate_on_gpu, copy_to_gpu_first, swap_pointers,
        allocate_once, wait_once, launch_as_graph}) {
    if (const std::optional<Remedy> remedy = find(program)) remedies.push_back(*remedy);
  }
  return remedies;
}

}  // namespace course::sim
