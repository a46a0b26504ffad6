#include "common/simulator/estimate/floors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/estimate/advice.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/gpus/rates.hpp"

namespace course::sim {
namespace {

// What one stream of the whole launch moves, in bytes.
struct Flow {
  bool stores;
  double asked;
  double fetched;  // By all waves of blocks, if L2 kept nothing from one to the next.
  double extent;
};

std::vector<Flow> flows_of(const Evidence& evidence, double scale) {
  std::vector<Flow> flows;
  for (const auto& [name, stream] : evidence.spread.streams) {
    if (stream.by_all == 0) continue;
    const auto in_wave = evidence.wave.streams.find(name);
    const bool was_seen = in_wave != evidence.wave.streams.end() && in_wave->second.by_all > 0;
    const Stream& together = was_seen ? in_wave->second : stream;
    const auto extent = std::max(stream.high, together.high) - std::min(stream.low, together.low);
    Flow& flow = flows.emplace_back(Flow{
        name.second, scale * stream.asked,
        scale * stream.fetched * together.by_all / together.by_block, static_cast<double>(extent)});
    if (evidence.array_bytes) {
      const auto whole_array = static_cast<double>(evidence.array_bytes(name.first));
      flow.extent = std::max(flow.extent, std::min(whole_array, scale * stream.by_all));
    }
    if (flow.stores && !was_seen &&
        stream.fetched == stream.by_block)  // Neighbours fill in each other's gaps.
      flow.fetched = std::min(flow.fetched, flow.extent);
  }
  return flows;
}

Traffic dram_traffic(const Gpu& gpu, const std::vector<Flow>& flows) {
  const double l2_bytes = 1e6 * gpu.l2_megabytes;
  Traffic traffic;
  for (const Flow& flow : flows) {
    const double miss_rate = std::max(0.0, 1 - l2_bytes / flow.extent);
    const double once = std::min(flow.fetched, flow.extent),
                 bytes = once + miss_rate * (flow.fetched - once);
    traffic.needed += std::min(flow.asked, once);
    (flow.stores ? traffic.written : traffic.read) += bytes;
    if (flow.stores && flow.asked < 0.75 * bytes) traffic.read += bytes;  // To fill in the gaps.
  }
  traffic.written = std::max(0.0, traffic.written - l2_bytes / 2);  // The last stores stay in L2.
  return traffic;
}

// A floor in cycles, and the units by which it is shared out among the lines.
struct Demand {
  Limiter limiter;
  double cycles;
  std::vector<Unit> units = {};
};

// Three kinds of request share the same cycles. The floor is named after the one that takes most.
Limiter limiter_in_l1(const Usage& all) {
  if (2 * all[kConstantTurns] > all[kShared] + all[kL1]) return Limiter::kConstants;
  return all[kShared] > all[kL1] ? Limiter::kShared : Limiter::kL1;
}

double asked_of(const std::vector<Unit>& units, const Usage& work) {
  double sum = 0;
  for (const Unit unit : units) sum += work[unit];
  return sum;
}

using UsageByLine = std::map<SourceLine, Usage>;

// Sets the floor's line to the one that asks most of these units.
void find_busiest_line(Floor& floor, const std::vector<Unit>& units, const UsageByLine& lines,
                       const Evidence& evidence) {
  double most = 0;
  for (const auto& [where, work] : lines) {
    if (asked_of(units, work) > most) floor.where = where;
    most = std::max(most, asked_of(units, work));
  }
  CostlyCalls calls;
  for (sass::InstructionIndex index = 0; index < evidence.spread.work.size(); ++index) {
    const double asked = asked_of(units, evidence.spread.work[index]);
    if (asked > 0 && evidence.names.line(index) == floor.where)
      calls.add(evidence.names.called_from(index), asked);
  }
  floor.called_from = calls.costliest();
}

std::vector<Demand> demands_of(const Gpu& gpu, const LaunchCounters& launch, unsigned threads,
                               const Evidence& evidence, const Usage& all, const Traffic& dram) {
  const Sample& sample = evidence.spread;
  const auto blocks = static_cast<double>(launch.blocks);
  const double sampled = sample.blocks, scale = blocks / sampled;
  const double on_busiest_sm = std::ceil(blocks / gpu.sms);
  const auto for_sm = [&](double work, double in_a_cycle) {
    return on_busiest_sm * work / sampled / in_a_cycle;
  };

  // Where a GPU has 128 lanes for floats, half of them also multiply its integers.
  const double fma = std::max(all[kFloat] + (gpu.float_lanes == 128) * all[kMultiply], 1.0) *
                     kLanes / gpu.float_lanes;
  const double issue = std::max({all[kIssue] / 4, fma, all[kLogic] / 2, all[kMultiply] / 2});
  const double special = 2 * all[kSpecial], doubles = all[kDouble] * kLanes / gpu.double_lanes;

  const double to_dram = std::min(1.0, dram.read / std::max(1.0, scale * sample.l2_read_bytes));
  const auto life = [&](const Delay& delay) {
    return delay.cycles - delay.misses * (1 - to_dram) * (kDramLatency - kL2Latency) +
           kBlockCycles + kWarpCycles * std::ceil(1.0 * threads / kLanes);
  };
  const double waves = std::ceil(on_busiest_sm / std::max(1, launch.occupancy.blocks));
  const Delay average{sample.all_blocks.cycles / sample.blocks,
                      sample.all_blocks.misses / sample.blocks};

  return {
      {Limiter::kDram,
       (dram.read + dram.written) * gpu.gigahertz / (kDramShare * gpu.dram_gigabytes),
       {kDram}},
      {Limiter::kL2, scale * all[kL2] / gpu.sms, {kL2}},
      {limiter_in_l1(all),
       for_sm(all[kShared] + all[kL1], kL1Share * gpu.wavefronts),
       {kShared, kL1}},
      {Limiter::kInstructions, for_sm(issue, kIssueShare), {kIssue}},
      {Limiter::kSlowMaths,
       for_sm(std::max(special, doubles), 1),
       {special > doubles ? kSpecial : kDouble}},
      {Limiter::kTensorCores, for_sm(all[kTensor], kTensorShare * gpu.tensor_lanes), {kTensor}},
      {Limiter::kAtomics, scale * sample.atomic_cycles, {kAtomics}},
      {Limiter::kLatency,
       std::max(waves * life(average), life(sample.longest_block)),
       {all[kWaiting] > all[kIssue] ? kWaiting : kIssue}},
      {Limiter::kBlocks, blocks * kCyclesBetweenBlocks},
  };
}

std::vector<std::string> doubts_about(const Gpu& gpu, const LaunchCounters& launch,
                                      const Evidence& evidence) {
  std::vector<std::string> doubts;
  if (evidence.spread.cut_short)
    doubts.emplace_back(
        "a block runs for too long to follow to its end, if it has one, so this is only its start");
  if (launch.occupancy.blocks == 0)
    doubts.push_back(fmt::format("it would not launch on {}", gpu.title));
  if (const auto index = evidence.spread.depends_on_data)
    doubts.push_back(fmt::format(
        "what {} does depends on the data",
        describe_place(evidence.names.line(*index), evidence.names.called_from(*index))));
  return doubts;
}

}  // namespace

Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, unsigned threads,
                  const Evidence& evidence) {
  const Sample& sample = evidence.spread;
  const double scale = static_cast<double>(launch.blocks) / sample.blocks;
  UsageByLine lines;
  Usage all{};
  for (sass::InstructionIndex index = 0; index < sample.work.size(); ++index) {
    const Usage& work = sample.work[index];
    if (work[kIssue] == 0) continue;
    Usage& line = lines[evidence.names.line(index)];
    for (int unit = 0; unit < kUnits; ++unit) {
      line[unit] += work[unit];
      all[unit] += work[unit];
    }
  }
  const Traffic dram = dram_traffic(gpu, flows_of(evidence, scale));
  const std::vector<Demand> demands = demands_of(gpu, launch, threads, evidence, all, dram);

  const auto ms = [&](double cycles) { return cycles / gpu.gigahertz / 1e6; };
  double powers = 0;
  for (const Demand& demand : demands) powers += std::pow(demand.cycles, kOverlap);
  Estimate result{.gpu = &gpu,
                  .ms = ms(kLaunchCycles + std::pow(powers, 1 / kOverlap)),
                  .is_least = sample.cut_short,
                  .floors = {{Limiter::kLaunch, ms(kLaunchCycles)}},
                  .doubts = doubts_about(gpu, launch, evidence),
                  .flops = scale * sample.flops,
                  .dram_bytes = dram.read + dram.written};

  std::map<SourceLine, double> shares;
  for (const Demand& demand : demands) {
    if (demand.cycles == 0) continue;
    Floor& floor = result.floors.emplace_back(Floor{demand.limiter, ms(demand.cycles)});
    find_busiest_line(floor, demand.units, lines, evidence);
    const double of_the_time = std::pow(demand.cycles, kOverlap) / powers;
    for (const auto& [where, work] : lines) {
      if (const double asked = asked_of(demand.units, work); asked > 0)
        shares[where] += of_the_time * asked / asked_of(demand.units, all);
    }
  }
  for (const auto& [where, share] : shares) result.lines.push_back({where, share});
  std::ranges::stable_sort(result.floors, std::greater(), &Floor::ms);
  Floor divisions{Limiter::kInstructions, 0};
  find_busiest_line(divisions, {kIntegerDivisions}, lines, evidence);
  advise(result, {launch, threads, all, dram, divisions});
  return result;
}

}  // namespace course::sim
