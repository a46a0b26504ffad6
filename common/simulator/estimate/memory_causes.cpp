// This file finds the causes of slowness in the addresses of a kernel's requests.

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The result is the fewest sectors, or wavefronts, that could serve a line's requests.
double least_cost_of(const LineCounters& line) {
  const auto needed = static_cast<double>(line.cost.needed);
  if (!is_global(line.example.operation)) return needed;
  return std::max(needed / kSectorBytes, static_cast<double>(line.cost.requests));
}

struct Waste {
  // This is null unless the waste is a fair part of the whole cost.
  const LineCounters* worst = nullptr;
  double wasted = 0;
};

Waste waste_in(const LaunchCounters& launch, bool global) {
  constexpr double kFairPart = 0.2;  // A smaller share of waste is not worth any advice.
  Waste waste;
  double most = 0, all = 0;
  for (const LineCounters& line : launch.lines) {
    const Operation operation = line.example.operation;
    if (is_global(operation) != global || operation == Operation::kGlobalAtomic) continue;
    const double cost = static_cast<double>(line.cost.transactions), least = least_cost_of(line);
    all += cost;
    if (cost < kWasteful * least) continue;
    waste.wasted += cost - least;
    if (cost - least < most) continue;
    most = cost - least;
    waste.worst = &line;
  }
  return waste.wasted > kFairPart * all ? waste : Waste{};
}

// This function changes the workload as if every wasteful line made coalesced requests.
void coalesce(const Symptoms& symptoms, Workload& workload) {
  struct Requests {
    double sectors = 0, least_sectors = 0, least_wavefronts = 0;
  };
  std::map<SourceLine, Requests> by_line;
  for (const LineCounters& line : symptoms.launch.lines) {
    if (!is_global(line.example.operation)) continue;
    Requests& requests = by_line[line.where];
    requests.sectors += static_cast<double>(line.cost.transactions);
    requests.least_sectors += least_cost_of(line);
    requests.least_wavefronts += std::max(static_cast<double>(line.cost.requests),
                                          least_cost_of(line) * kSectorBytes / kLineBytes);
  }
  for (const auto& [where, requests] : by_line) {
    if (!symptoms.lines.contains(where) || requests.sectors < kWasteful * requests.least_sectors)
      continue;
    const Usage& line = symptoms.lines.at(where);
    const double saved = 1 - requests.least_sectors / requests.sectors;
    for (const Unit unit : {kL2, kQueuedL2, kQueuedL2Link})
      workload.work[unit] -= saved * line[unit];
    workload.work[kL1] -= std::max(0.0, line[kL1] - requests.least_wavefronts / workload.blocks);
  }
}

// This is true if the lanes of some request use neighbouring addresses, and not just one address.
bool has_coalesced_request(const LaunchCounters& launch) {
  return std::ranges::any_of(launch.lines, [](const LineCounters& line) {
    return is_global(line.example.operation) && line.cost.transactions > line.cost.requests &&
           kWasteful * line.cost.efficiency() > 1;
  });
}

}  // namespace

MaybeCause wasted_sectors(const Symptoms& symptoms) {
  const LineCounters* line = waste_in(symptoms.launch, true).worst;
  if (!line) return std::nullopt;
  // Lanes that are a pixel of three or four bytes apart use more of their sectors than this.
  constexpr double kEfficiencyOfPixels = 0.2;
  return Cause{fmt::format("the {} of `{}` at {} uses {} of the sectors that it touches",
                           to_string(line->example.operation), line->array, place_of(*line),
                           describe_efficiency(line->cost)),
               line->example.width < kBankBytes && line->cost.efficiency() > kEfficiencyOfPixels
                   ? "move whole words or more at a time, and not single bytes."
                   : "let neighbouring threads (threadIdx.x) use neighbouring addresses. If loads "
                     "and stores cannot both do so, go through a tile of shared memory.",
               [&](Workload& workload) {
                 coalesce(symptoms, workload);
                 workload.dram.keep_only_needed();
               }};
}

// A kernel may give each thread a whole row. It then has too few threads and wasted sectors. One
// remedy cures both, and gains far more than curing either alone.
MaybeCause row_for_each_thread(const Symptoms& symptoms) {
  MaybeCause cause = wasted_sectors(symptoms);
  const LaunchCounters& launch = symptoms.launch;
  const double warps = symptoms.workload.blocks * launch.block_threads / kLanes;
  const bool has_long_loops =
      static_cast<double>(total(launch, Operation::kGlobalLoad).requests) >= kLanes * warps;
  if (!cause || !has_few_threads(symptoms) || !has_long_loops || has_coalesced_request(launch))
    return std::nullopt;
  return Cause{
      fmt::format("it has only {} threads, and {}",
                  with_commas(launch.blocks * launch.block_threads), cause->reason),
      "give a whole warp the work that one thread has now. Let its lanes take neighbouring "
      "addresses, and join their results with shuffles.",
      [&](Workload& workload) {
        coalesce(symptoms, workload);
        workload.share_among(kLanes * workload.blocks);
      }};
}

MaybeCause bank_conflicts(const Symptoms& symptoms) {
  const Waste waste = waste_in(symptoms.launch, false);
  const LineCounters* line = waste.worst;
  if (!line) return std::nullopt;
  const auto remove = [wasted = waste.wasted](Workload& workload) {
    workload.work[kShared] -= std::min(workload.work[kShared], wasted / workload.blocks);
  };
  if (is_atomic(line->example.operation)) {
    return Cause{fmt::format("the lanes take turns at the atomics on `{}` at {}", line->array,
                             place_of(*line)),
                 "add up within a thread or a warp first, or give each warp its own copy.", remove};
  }
  const std::string ways = describe_conflicts(line->cost);
  return Cause{
      fmt::format("{} has {} {} bank conflict in `{}`", place_of(*line),
                  ways.starts_with('8') ? "an" : "a", ways, line->array),
      symptoms.workload.work[kTensor] > 0
          ? "put the rows of a fragment in different banks: pad each row by 16 bytes, or swizzle "
            "it."
          : "let the lanes of a warp use different banks. If they go down a column, pad each row; "
            "if along a row, give neighbouring lanes neighbouring elements.",
      remove};
}

MaybeCause local_memory(const Symptoms& symptoms) {
  const Resources& needs = symptoms.launch.resources;
  const auto remove = [](Workload& workload) {
    Usage& work = workload.work;
    work[kL1] -= work[kLocalL1];
    work[kL2] -= work[kLocalL2];
  };
  if (needs.spill_bytes > 0) {
    return Cause{
        fmt::format("each thread spills {} bytes of registers to memory", needs.spill_bytes),
        "keep fewer values at once, or allow more registers through __launch_bounds__ or smaller "
        "blocks.",
        remove};
  }
  if (needs.stack_bytes == 0) return std::nullopt;
  return Cause{fmt::format("each thread keeps {} bytes in local memory, and not in registers",
                           needs.stack_bytes),
               "index a thread's own arrays by constants, as an unrolled loop does, or move them "
               "to shared memory.",
               remove};
}

Cause dram_traffic(const Symptoms& symptoms, const std::string& place) {
  const Traffic& dram = symptoms.workload.dram;
  const MaybeCause repeats = repeated_loads(symptoms);
  if (dram.read + dram.written < kWasteful * dram.needed) {
    if (repeats)
      return {repeats->reason + ", though the caches hide that", repeats->remedy, repeats->remove};
    return {
        "each byte that it needs moves only once",
        "only fewer bytes would help: narrower types, or one kernel that does the work of two."};
  }
  if (const MaybeCause cause = wasted_sectors(symptoms)) return *cause;
  const std::string reason =
      fmt::format("it moves {} times the bytes that it needs, most at {}",
                  two_digits((dram.read + dram.written) / dram.needed), place);
  if (repeats) return {reason, repeats->remedy, repeats->remove};
  return {reason, "keep what is used again in registers or shared memory, or use it again sooner.",
          [](Workload& workload) { workload.dram.keep_only_needed(); }};
}

Cause scattered_constants(const std::string& place) {
  return {fmt::format("at {} the lanes read different addresses, one after another", place),
          "constant memory is quick only if a warp's lanes all read one address. Put this table in "
          "shared or in global memory.",
          [](Workload& workload) {
            Usage& work = workload.work;
            // The constant cache takes this long for each address.
            constexpr double kCyclesForAddress = 2;
            const double requests =
                (work[kConstantCache] - work[kConstantTurns]) / kCyclesForAddress;
            workload.shorten_work(kCyclesForAddress * requests / work[kConstantCache]);
            work[kL1] += requests;
            work[kConstantCache] = work[kConstantTurns] = 0;
          }};
}

Cause queueing_atomics(const Symptoms& symptoms, const std::string& place) {
  // The atomics at one address become one for each block.
  const double kept = std::min(1.0, 1 / symptoms.workload.work[kAtomics]);
  return {fmt::format("the atomics at {} wait for one another", place),
          "add up within the block first, by shuffles or in shared memory, and make one atomic for "
          "each block.",
          [=](Workload& workload) { workload.atomic_cycles *= kept; }};
}

}  // namespace course::sim
