// This file finds the causes of slowness in the number of a kernel's requests. Each request is
// served without waste, but fewer requests would do.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"

namespace course::sim {
namespace {

constexpr int kWidestRequest = 16;  // One request can move this many bytes for each lane.

// A global request needs about this many instructions for its address and its bounds test. In
// shared memory the addresses are mostly constants, and there are no tests.
constexpr double kIntegersForRequest = 4;

// The average block would load this much from global memory if no byte were loaded twice.
double distinct_bytes_loaded(const Symptoms& symptoms) {
  return for_each_block(symptoms, total(symptoms.launch, Operation::kGlobalLoad).needed) /
         symptoms.loads_of_each_byte;
}

// This function removes requests, with the integer instructions that they need. At least half of
// the integer work stays, because it has other uses.
void remove_requests(double requests, double integers, Workload& workload) {
  workload.remove_integer_work(std::min(integers, workload.integer_work() / 2));
  workload.remove_instructions(requests);
}

// This function removes a share of the loads from global memory. The stores stay.
void remove_global_loads(const Symptoms& symptoms, double share, Workload& workload) {
  Usage& work = workload.work;
  const double loads = for_each_block(symptoms,
                                      total(symptoms.launch, Operation::kGlobalLoad).requests),
               stores = for_each_block(symptoms,
                                       total(symptoms.launch, Operation::kGlobalStore).requests);
  work[kL1] *= 1 - share * loads / std::max(1.0, loads + stores);
  // Where L1 already serves the repeats, L2 gains nothing.
  const double reads = work[kL2] - work[kStoresToL2],
               least_reads = distinct_bytes_loaded(symptoms) / kSectorBytes;
  const double kept = std::clamp(least_reads / std::max(1.0, reads), 1 - share, 1.0);
  work[kL2] -= (1 - kept) * reads;
  workload.scale({kQueuedL2, kQueuedL2Link}, kept);
  workload.shorten_waits(1 - share);
  remove_requests(share * loads, kIntegersForRequest * share * loads, workload);
}

// The result counts the values that one lane loads from shared memory or stores there, summed over
// a block's warps.
double shared_words(const Symptoms& symptoms, Operation operation) {
  return for_each_block(symptoms, total(symptoms.launch, operation).words);
}

// This function lets each value from shared memory serve `gain` times as many outputs. The block's
// tile grows with each thread's square of outputs, though by less. So the block's copies and index
// arithmetic shrink too.
void reuse_shared_loads(const Symptoms& symptoms, double gain, Workload& workload) {
  Usage& work = workload.work;
  const Cost loads = total(symptoms.launch, Operation::kSharedLoad);
  const double requests = for_each_block(symptoms, loads.requests);
  const double wavefronts = std::min(work[kShared], for_each_block(symptoms, loads.transactions));
  const double rest_kept = 1 / std::sqrt(gain);
  const double rest = std::max(0.0, work[kIssue] - work[kFloat] - work[kHalves] - requests);

  work[kShared] = wavefronts / gain + (work[kShared] - wavefronts) * rest_kept;
  workload.remove_instructions(requests * (1 - 1 / gain) + rest * (1 - rest_kept));
  work[kMultiply] = std::lerp(work[kHalves], work[kMultiply], rest_kept);
  workload.scale({kLogic, kSpecial, kL1, kL2, kQueuedL2, kQueuedL2Link}, rest_kept);
  workload.shorten_waits(rest_kept);
  workload.dram.read =
      std::min(workload.dram.read, std::max(workload.dram.needed, workload.dram.read * rest_kept));
}

// A matrix product makes hundreds of multiply-adds for each byte, and a softmax about five.
bool is_like_a_product(const Symptoms& symptoms) {
  constexpr double kFewestForByte = 16;
  const Usage& work = symptoms.workload.work;
  // A multiply-add is two operations. A sum of values from a table makes only one at a time.
  constexpr double kMostlyMultiplyAdds = 1.5;
  if (symptoms.flops < kMostlyMultiplyAdds * kLanes * work[kFloat] * symptoms.workload.blocks &&
      work[kFloat] > work[kHalves])
    return false;
  return kLanes * (work[kFloat] + work[kHalves]) > kFewestForByte * distinct_bytes_loaded(symptoms);
}

// In a tiled product, a thread with a square of S×S outputs makes S / 2 multiply-adds for each
// value that it loads. The remedy is the next size of square.
MaybeCause few_outputs_for_each_thread(const Symptoms& symptoms, const std::string& reason) {
  constexpr double kLeastGain = 1.6;  // A thread that is nearly at one size should take the next.
  const Usage& work = symptoms.workload.work;
  const double now =
      (work[kFloat] + work[kHalves]) / shared_words(symptoms, Operation::kSharedLoad);

  for (const int side : {4, 8}) {
    const double gain = side / 2.0 / now;
    if (gain < kLeastGain) continue;
    return Cause{
        reason,
        fmt::format("give each thread more outputs, so that a value which is loaded once "
                    "serves several of them from a register. With a square of {0}×{0}, "
                    "{1} values feed {2} multiply-adds.",
                    side, 2 * side, side * side),
        [&symptoms, gain](Workload& workload) { reuse_shared_loads(symptoms, gain, workload); }};
  }
  return std::nullopt;
}

// This is true if a line's requests could be joined into wide ones. Scattered lanes have a worse
// problem, and do not count.
bool could_be_wider(const LineCounters& line) {
  const Operation operation = line.example.operation;
  if (is_atomic(operation) || line.example.width >= kWidestRequest) return false;
  if (!is_global(operation)) return line.cost.conflict_degree() < kWasteful;
  return line.cost.transactions == line.cost.requests || kWasteful * line.cost.efficiency() > 1;
}

// The result is the share of the global loads in which four lanes or more want each value.
double share_of_broadcasts(const LaunchCounters& launch) {
  constexpr std::uint64_t kMostValues = kLanes / 4;
  std::uint64_t broadcasts = 0, all = 0;
  for (const LineCounters& line : launch.lines) {
    if (line.example.operation != Operation::kGlobalLoad) continue;
    all += line.cost.requests;
    if (line.cost.needed <= kMostValues * line.example.width * line.cost.requests)
      broadcasts += line.cost.requests;
  }
  return static_cast<double>(broadcasts) / std::max(1.0, static_cast<double>(all));
}

bool lacks_tiles(const Symptoms& symptoms) {
  return symptoms.loads_of_each_byte > kFewLoadsOfEach &&
         symptoms.launch.resources.shared_bytes == 0;
}

// A load from a tile costs a wavefront too. But the compiler joins a thread's broadcasts into wide
// loads, which halves their cost.
Cause cause_for_tiles(const Symptoms& symptoms, const std::string& reason) {
  constexpr double kLoadsForTile = 16;  // About this many of a thread's loads then wait together.
  return {
      reason,
      "let the block copy these values to a tile in shared memory, with all its loads under way "
      "together, and read them from there.",
      [&symptoms](Workload& workload) {
        remove_global_loads(symptoms, share_of_broadcasts(symptoms.launch) / 2, workload);
        workload.shorten_waits(1 / kLoadsForTile);
      }};
}

Cause all_requests_are_needed(const Symptoms& symptoms, const std::string& place) {
  return narrow_requests(symptoms).value_or(
      Cause{place + " makes wide requests, and none of them is wasted",
            "little is left but to move fewer bytes, for example with narrower types."});
}

}  // namespace

MaybeCause repeated_loads(const Symptoms& symptoms) {
  const double times = symptoms.loads_of_each_byte;
  if (times < kWasteful || times > kFewLoadsOfEach) return std::nullopt;
  return Cause{
      fmt::format("it loads each value {} times", two_digits(times)),
      "load each value once, and keep it in registers or shared memory until its last use.",
      [&symptoms, times](Workload& workload) {
        remove_global_loads(symptoms, 1 - 1 / times, workload);
        workload.dram.keep_only_needed();
      }};
}

MaybeCause waits_for_common_values(const Symptoms& symptoms, const std::string& place) {
  if (!lacks_tiles(symptoms)) return std::nullopt;
  return cause_for_tiles(
      symptoms, fmt::format("warps wait at {} for values that other warps load too", place));
}

MaybeCause narrow_requests(const Symptoms& symptoms) {
  const LineCounters* busiest = nullptr;
  double requests = 0, integers = 0;
  Usage wavefronts{};
  for (const LineCounters& line : symptoms.launch.lines) {
    if (!could_be_wider(line)) continue;
    if (!busiest || line.cost.requests > busiest->cost.requests) busiest = &line;
    const bool global = is_global(line.example.operation);
    const double count = for_each_block(symptoms, line.cost.requests), width = line.example.width;
    requests += count * (1 - width / kWidestRequest);
    integers += global * kIntegersForRequest * count * (1 - width / kWidestRequest);
    // A wavefront could carry a whole word for each lane.
    wavefronts[global ? kL1 : kShared] += count * std::max(0.0, 1 - width / kBankBytes);
  }
  if (!busiest) return std::nullopt;
  return Cause{
      fmt::format("the {} of `{}` at {} moves only {} bytes for each lane",
                  to_string(busiest->example.operation), busiest->array, place_of(*busiest),
                  busiest->example.width),
      "give each thread neighbouring elements, and move 16 bytes at a time, as a float4 or a "
      "uint4, "
      "in global and in shared memory. A wide request needs only one address and one test.",
      [=](Workload& workload) {
        Usage& work = workload.work;
        remove_requests(requests, integers, workload);
        for (const Unit unit : {kL1, kShared}) work[unit] -= std::min(work[unit], wavefronts[unit]);
      }};
}

// A shuffle or a barrier takes a wavefront, though its line makes no request.
MaybeCause many_shuffles(const Symptoms& symptoms) {
  constexpr double kLeastShare = 0.3;  // Shuffles must cause this share of all wavefronts.
  constexpr double kFewerBy = 4;       // The remedy leaves a quarter of them.
  std::set<SourceLine> with_requests;
  for (const LineCounters& line : symptoms.launch.lines) with_requests.insert(line.where);
  Usage of_shuffles{};
  const LineSteps* busiest = nullptr;
  for (const LineSteps& line : symptoms.launch.steps) {
    const auto usage = symptoms.lines.find(line.where);
    if (usage == symptoms.lines.end() || with_requests.contains(line.where)) continue;
    const Usage& work = usage->second;
    if (work[kShared] == work[kQueuedShared]) continue;
    for (int unit = 0; unit < kUnits; ++unit) of_shuffles[unit] += work[unit];
    if (!busiest || work[kShared] > symptoms.lines.at(busiest->where)[kShared]) busiest = &line;
  }
  const Usage& all = symptoms.workload.work;
  if (!busiest || of_shuffles[kShared] < kLeastShare * (all[kShared] + all[kL1]))
    return std::nullopt;
  return Cause{place_of(*busiest) + " has many shuffles or barriers for little work",
               "let each thread work through four times as many values by itself, before the "
               "threads join their results.",
               [=](Workload& workload) {
                 const double share = 1 - 1 / kFewerBy;
                 workload.remove_instructions(share * of_shuffles[kIssue]);
                 for (const Unit unit : {kShared, kFloat, kLogic, kMultiply})
                   workload.work[unit] -= share * of_shuffles[unit];
               }};
}

Cause many_global_requests(const Symptoms& symptoms, const std::string& place) {
  if (const MaybeCause cause = repeated_loads(symptoms)) return *cause;
  if (symptoms.loads_of_each_byte < kWasteful) return all_requests_are_needed(symptoms, place);
  const std::string reason = place + " makes many requests for little work";
  // With a smaller share of broadcasts, a tile alone would gain little.
  constexpr double kManyBroadcasts = 0.25;
  if (lacks_tiles(symptoms) && share_of_broadcasts(symptoms.launch) > kManyBroadcasts)
    return cause_for_tiles(symptoms, reason);
  return {reason,
          "use each value twice as often once it is loaded: more outputs for each thread, and a "
          "larger tile for each block.",
          [&symptoms](Workload& workload) { remove_global_loads(symptoms, 0.5, workload); }};
}

Cause many_shared_requests(const Symptoms& symptoms, const std::string& place) {
  // A value that is stored once and loaded once only passes between threads, as in a transpose.
  if (shared_words(symptoms, Operation::kSharedLoad) <=
      kWasteful * shared_words(symptoms, Operation::kSharedStore))
    return all_requests_are_needed(symptoms, place);
  const std::string reason = place + " makes many requests for little work";
  if (is_like_a_product(symptoms))
    return few_outputs_for_each_thread(symptoms, reason)
        .value_or(all_requests_are_needed(symptoms, place));
  return {
      reason,
      "let each load serve twice the work. Give a thread more outputs that need the same value, "
      "or more inputs to add up before the threads join their results.",
      [](Workload& workload) {
        workload.scale({kShared, kQueuedShared}, 0.5);
      }};
}

}  // namespace course::sim
