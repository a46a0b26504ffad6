// This file works out each floor of a Workload, and combines the floors into one time.

#include "common/simulator/estimate/model.hpp"

#include <algorithm>
#include <cmath>

#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/gpus/tensor_cores.hpp"

namespace course::sim {
namespace {

// An SM has four schedulers, and each starts one instruction in a cycle.
constexpr double kSchedulers = 4;
// An SM's unit for logic takes this many instructions in a cycle. So does its unit for products of
// integers.
constexpr double kIntegerRate = 2;
// An SM has 16 lanes for special functions, so a warp needs two cycles.
constexpr double kCyclesForSpecial = 2;
constexpr double kHalvesOfL2 = 2;  // A large GPU's L2 has two partitions.

// Shared and global requests use the same hardware. The floor is named after the kind that takes
// more cycles.
Limiter limiter_in_l1(const Usage& work) {
  return work[kShared] > work[kL1] ? Limiter::kShared : Limiter::kL1;
}

// On a GPU with only a few lanes for doubles, those lanes also convert to and from doubles.
double cycles_for_doubles(const Gpu& gpu, const Usage& work) {
  const bool converts = gpu.double_lanes < kLanes / 2;
  return (work[kDouble] + converts * work[kDoubleConversions]) * kLanes / gpu.double_lanes;
}

// On a GPU with 128 lanes for floats, half of those lanes also multiply integers.
double issue_cycles(const Gpu& gpu, const Usage& work) {
  const double fma =
      (work[kFloat] + (gpu.float_lanes == 128) * work[kMultiply]) * kLanes / gpu.float_lanes;
  return std::max({work[kIssue] / kSchedulers, fma, work[kLogic] / kIntegerRate,
                   work[kMultiply] / kIntegerRate}) /
         kIssueShare;
}

// DRAM and L2 have clocks of their own, so only the floors of an SM depend on `sm_gigahertz`.
Timing timing_at(const Gpu& gpu, const Workload& launch, double sm_gigahertz) {
  const Usage& work = launch.work;
  const auto ms = [&](double cycles) { return cycles / gpu.gigahertz / 1e6; };
  const auto sm_ms = [&](double cycles) { return cycles / sm_gigahertz / 1e6; };
  const double on_busiest_sm = std::ceil(launch.blocks / gpu.sms);
  const auto for_sm = [&](double cycles) { return sm_ms(on_busiest_sm * cycles); };
  const auto for_l2 = [&](double cycles) { return ms(launch.blocks * cycles / gpu.sms); };
  const double for_l1 =
      for_sm((work[kShared] + work[kL1] - work[kQueuedShared]) / (kL1Share * gpu.wavefronts));
  const double queued_for_l1 = for_sm(work[kQueuedShared] / gpu.wavefronts);

  // Each half of L2 answers only once to copies that are waiting for the same line.
  const double copies =
      std::max(for_sm(work[kQueuedL2Link]),
               for_l2(work[kQueuedL2]) * std::min(1.0, kHalvesOfL2 / launch.sharers));
  const double special = kCyclesForSpecial * work[kSpecial],
               doubles = cycles_for_doubles(gpu, work);
  const double waves = std::ceil(on_busiest_sm / std::max(1, launch.resident));
  const double blocks_ms =
      sm_ms(std::max(waves * launch.block_cycles, launch.longest_block_cycles));
  const double own_wgmma = sm_ms(waves * work[kQueuedTensor] / kTensorCoresInSm);

  // Each row is one floor: its limiter, its time, its units, and the part that waits in a queue.
  Timing timing{.launch_ms = ms(kLaunchCycles)};
  timing.demands = {
      {Limiter::kDram,
       (launch.dram.read + launch.dram.written) / (kDramShare * gpu.dram_gigabytes * 1e6),
       {kDram}},
      {Limiter::kL2, for_l2(work[kL2] - work[kQueuedL2]) + copies, {kL2}, copies},
      {limiter_in_l1(work), for_l1 + queued_for_l1, {kShared, kL1}, queued_for_l1},
      {Limiter::kConstants, for_sm(work[kConstantCache] / kL1Share), {kConstantCache}},
      {Limiter::kInstructions, for_sm(issue_cycles(gpu, work)), {kIssue}},
      {Limiter::kSlowMaths,
       for_sm(std::max(special, doubles)),
       {special > doubles ? kSpecial : kDouble}},
      {Limiter::kTensorCores,
       for_sm(work[kTensor] / kTensorCoresInSm),
       {kTensor},
       for_sm(work[kQueuedTensor] / kTensorCoresInSm)},
      {Limiter::kAtomics, ms(launch.atomic_cycles), {kAtomics}},
      {Limiter::kLatency, blocks_ms, {work[kWaiting] > work[kIssue] ? kWaiting : kIssue}},
      {Limiter::kBlocks, ms(launch.blocks * kCyclesBetweenBlocks)},
  };

  // The floors are combined in two p-norms, which rates.hpp explains. The inner norm has the warps'
  // own work, and the outer norm adds the queued work.
  const double overlap = work[kTensor] > work[kQueuedTensor] ? kMmaOverlap : kOverlap;
  double of_warps = 0, of_queues = 0;
  for (const Demand& demand : timing.demands) {
    const double own = std::max(0.0, demand.ms - demand.queued_ms);
    of_warps += std::pow(own, overlap);
    of_queues += std::pow(demand.ms, kQueuedOverlap) - std::pow(own, kQueuedOverlap);
  }
  timing.ms = timing.launch_ms + std::pow(std::pow(of_warps, kQueuedOverlap / overlap) + of_queues,
                                          1 / kQueuedOverlap);

  // A block's cycles include its own wgmma. For the reader, that time belongs to the tensor cores'
  // floor.
  for (Demand& demand : timing.demands) {
    if (demand.limiter == Limiter::kLatency) demand.ms = std::max(0.0, demand.ms - own_wgmma);
  }
  return timing;
}

}  // namespace

void Traffic::keep_only_needed() {
  const double kept = std::min(1.0, needed / std::max(1.0, read + written));
  read *= kept;
  written *= kept;
}

void Workload::scale(std::initializer_list<Unit> units, double factor) {
  for (const Unit unit : units) work[unit] *= factor;
}

void Workload::shorten_waits(double factor) {
  const double shorter = block_cycles - (1 - factor) * waits_for_memory;
  longest_block_cycles *= shorter / block_cycles;
  block_cycles = shorter;
  waits_for_memory *= factor;
}

void Workload::shorten_work(double factor) {
  const double shorter = std::lerp(waits_for_memory, block_cycles, factor);
  longest_block_cycles *= shorter / block_cycles;
  block_cycles = shorter;
}

void Workload::remove_instructions(double count) {
  shorten_work(1 - count / work[kIssue]);
  work[kIssue] -= count;
}

void Workload::remove_integer_work(double count) {
  const double removed = std::min(count, integer_work());
  if (removed == 0) return;
  const double kept = 1 - removed / integer_work();
  work[kLogic] *= kept;
  work[kMultiply] = std::lerp(work[kHalves], work[kMultiply], kept);
  remove_instructions(removed);
}

void Workload::join_blocks(double in_each) {
  blocks = std::ceil(blocks / in_each);
  for (double& amount : work) amount *= in_each;
}

void Workload::share_among(double more_blocks) {
  const double share = blocks / more_blocks;
  blocks = more_blocks;
  for (double& amount : work) amount *= share;
  shorten_waits(share);
  shorten_work(share);
}

double Timing::floor_ms(Limiter limiter) const {
  const auto demand = std::ranges::find(demands, limiter, &Demand::limiter);
  return demand == demands.end() ? 0 : demand->ms;
}

// The clock falls when tensor cores are busy. So a first pass finds how busy they are, and a second
// pass uses the lower clock.
Timing timing_of(const Gpu& gpu, const Workload& workload) {
  if (workload.work[kTensor] == 0) return timing_at(gpu, workload, gpu.gigahertz);
  const Timing cool = timing_at(gpu, workload, gpu.tensor_gigahertz);
  const double sms_in_use = std::min(1.0, workload.blocks / gpu.sms);
  const double busy = sms_in_use * cool.floor_ms(Limiter::kTensorCores) / cool.ms;
  return timing_at(gpu, workload, std::lerp(gpu.tensor_gigahertz, gpu.busy_tensor_gigahertz, busy));
}

}  // namespace course::sim
