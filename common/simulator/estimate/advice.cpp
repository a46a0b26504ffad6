// This file chooses the causes that fit a launch's highest floors, and ranks their remedies by the
// time that each would save.

#include "common/simulator/estimate/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"

namespace course::sim {
namespace {

bool is_of_each_sm(Limiter limiter) {
  return limiter >= Limiter::kL1 && limiter <= Limiter::kTensorCores;
}

Cause cause_in_caches(const Symptoms& symptoms, const std::string& place) {
  const Usage& work = symptoms.workload.work;
  // An atomic's turn takes L2 about 2 cycles. So at this ratio, atomics are a quarter of L2's work
  // or more.
  constexpr double kCyclesForEachTurn = 8;
  if (kCyclesForEachTurn * work[kAtomics] > work[kL2]) return queueing_atomics(symptoms, place);
  if (work[kTensor] > 0) return small_block_tiles(symptoms, place);
  if (const MaybeCause cause = wasted_sectors(symptoms)) return *cause;
  if (const MaybeCause cause = local_memory(symptoms)) return *cause;
  return many_shuffles(symptoms).value_or(many_global_requests(symptoms, place));
}

Cause cause_in_shared_memory(const Symptoms& symptoms, const std::string& place) {
  if (const MaybeCause cause = bank_conflicts(symptoms)) return *cause;
  if (symptoms.workload.work[kTensor] == 0)
    return many_shuffles(symptoms).value_or(many_shared_requests(symptoms, place));
  if (const MaybeCause cause = small_warp_tiles(symptoms)) return *cause;
  return exposed_copies(symptoms).value_or(operands_in_registers(symptoms, place));
}

Cause cause_of_waiting(const Symptoms& symptoms, const std::string& place) {
  const bool fills_gpu = symptoms.workload.blocks >= symptoms.gpu.sms / 2.0;
  if (symptoms.workload.work[kTensor] == 0 || !fills_gpu) return waiting_warps(symptoms, place);
  if (const MaybeCause cause = exposed_copies(symptoms)) return *cause;
  return symptoms.workload.work[kQueuedTensor] > 0 ? busy_tensor_cores(symptoms)
                                                   : waiting_warps(symptoms, place);
}

// The result says why this floor is so high, if the grid is left as it is.
Cause cause_of(const Floor& floor, const Symptoms& symptoms) {
  const std::string place = place_of(floor);
  switch (floor.limiter) {
    case Limiter::kDram:
      return dram_traffic(symptoms, place);
    case Limiter::kL2:
    case Limiter::kL1:
      return cause_in_caches(symptoms, place);
    case Limiter::kShared:
      return cause_in_shared_memory(symptoms, place);
    case Limiter::kConstants:
      return scattered_constants(place);
    case Limiter::kInstructions:
      return many_instructions(symptoms, place);
    case Limiter::kSlowMaths:
      return slow_maths(symptoms, place);
    case Limiter::kTensorCores:
      return busy_tensor_cores(symptoms);
    case Limiter::kAtomics:
      return queueing_atomics(symptoms, place);
    case Limiter::kLatency:
      return cause_of_waiting(symptoms, place);
    case Limiter::kBlocks:
      return tiny_blocks(symptoms);
    case Limiter::kLaunch:
      break;
  }
  return {"there is too little work to outweigh it",
          "try a larger size, or join this kernel to another."};
}

// A floor that belongs to an SM may be high only because other SMs have nothing to do.
MaybeCause cause_in_grid(const Floor& floor, const Symptoms& symptoms) {
  if (is_of_each_sm(floor.limiter) && 2 * symptoms.workload.blocks < symptoms.gpu.sms)
    return idle_sms(symptoms);
  // A busy unit does the work of one block at a time, but the waits of all resident blocks overlap.
  if (is_of_each_sm(floor.limiter)) return last_wave(symptoms, 1);
  if (floor.limiter != Limiter::kLatency) return std::nullopt;
  if (const MaybeCause cause = uneven_blocks(symptoms)) return cause;
  return last_wave(symptoms, symptoms.workload.resident);
}

// The first cause in the result is that of the highest floor.
std::vector<Cause> causes_of(const Estimate& estimate, const Symptoms& symptoms) {
  // A floor below this share of the highest floor adds only 2% to the time.
  constexpr double kHighFloor = 0.4;
  const bool uses_tensor_cores = symptoms.workload.work[kTensor] > 0;
  // With either of these causes, the kernel has to be written anew. Smaller causes would only
  // distract.
  if (const MaybeCause cause =
          uses_tensor_cores ? tiny_tiles(symptoms) : row_for_each_thread(symptoms))
    return {*cause};

  std::vector<Cause> causes;
  const auto add = [&](const MaybeCause& cause) {
    if (cause && std::ranges::count(causes, cause->remedy, &Cause::remedy) == 0)
      causes.push_back(*cause);
  };
  add(cause_in_grid(estimate.floors.front(), symptoms));
  for (const Floor& floor : estimate.floors) {
    if (floor.ms > kHighFloor * estimate.floors.front().ms) add(cause_of(floor, symptoms));
  }
  add(bank_conflicts(symptoms));
  add(local_memory(symptoms));
  add(registers_for_one_more_block(symptoms));
  if (uses_tensor_cores) {  // The programmer cannot choose the layout of a fragment.
    add(exposed_copies(symptoms));
  } else {
    add(wasted_sectors(symptoms));
    add(many_shuffles(symptoms));
  }
  return causes;
}

struct Gain {
  const Cause* cause;
  double ms;  // The launch would take this long without the cause.
};

// The best gain comes first. Gains that would hardly show in the estimate are left out.
std::vector<Gain> gains_from(const std::vector<Cause>& causes, double ms_now,
                             const Symptoms& symptoms) {
  constexpr double kLeastGain = 1.04;  // A remedy must make the launch this many times as fast.
  std::vector<Gain> gains;
  for (const Cause& cause : causes) {
    if (!cause.remove) continue;
    Workload changed = symptoms.workload;
    cause.remove(changed);
    const double ms = timing_of(symptoms.gpu, changed).ms;
    // Two causes may have one remedy, in different words.
    const bool is_new = std::ranges::count(gains, ms, &Gain::ms) == 0;
    if (is_new && kLeastGain * ms <= ms_now && two_digits(ms) != two_digits(ms_now))
      gains.push_back({&cause, ms});
  }
  std::ranges::stable_sort(gains, {}, &Gain::ms);
  return gains;
}

}  // namespace

void advise(Estimate& estimate, const Symptoms& symptoms) {
  constexpr std::size_t kMostRemedies = 3;  // A reader should change one thing at a time.
  if (symptoms.launch.occupancy.blocks == 0) {
    estimate.reason = fmt::format("but it would not launch: a block needs too much of the SM's {}",
                                  symptoms.launch.occupancy.limit);
    estimate.advice = "use smaller blocks or tiles on this GPU.";
    return;
  }
  const std::vector<Cause> causes = causes_of(estimate, symptoms);
  estimate.reason = causes.front().reason;
  estimate.advice = causes.front().remedy;
  if (estimate.is_lower_bound) return;

  for (const auto& [cause, ms] : gains_from(causes, estimate.ms, symptoms)) {
    if (estimate.remedies.size() == kMostRemedies) break;
    // The line before the first remedy gives the reason for the highest floor.
    const bool follows_its_reason = cause == &causes.front() && estimate.remedies.empty();
    estimate.remedies.push_back(
        {follows_its_reason ? cause->remedy : cause->reason + ": " + cause->remedy, ms});
  }
  if (!estimate.remedies.empty()) estimate.advice = estimate.remedies.front().advice;
}

}  // namespace course::sim
