// This file turns the samples of a launch into a Workload, and the model's answer into an Estimate
// with its floors.

#include "common/simulator/estimate/floors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/gpus/rates.hpp"

namespace course::sim {
namespace {

// This function scales each array's traffic up to the whole launch. The first wave shows how much
// of that traffic neighbouring blocks share, and so fetch only once.
std::vector<Flow> flows_of(const LaunchSamples& samples, double scale) {
  std::vector<Flow> flows;
  for (const auto& [name, traffic] : samples.spread.arrays) {
    if (traffic.by_all == 0) continue;
    const auto in_wave = samples.wave.arrays.find(name);
    const bool was_seen = in_wave != samples.wave.arrays.end() && in_wave->second.by_all > 0;
    const ArrayTraffic& together = was_seen ? in_wave->second : traffic;
    const std::uint64_t low = std::min(traffic.low, together.low);
    const Range array = samples.array_range(name.first);
    Flow& flow = flows.emplace_back(
        Flow{.stores = name.second,
             .asked = scale * traffic.asked,
             .fetched = scale * traffic.fetched * together.by_all / together.by_block,
             .start = array.bytes ? array.start + low % start_of_array(1) : 0,
             .extent = static_cast<double>(std::max(traffic.high, together.high) - low)});
    if (samples.is_of_start) {
      const auto whole_array = static_cast<double>(array.bytes);
      flow.extent = std::max(flow.extent, std::min(whole_array, scale * traffic.by_all));
    }
    if (flow.stores && !was_seen &&
        traffic.fetched == traffic.by_block)  // Neighbouring blocks fill in each other's gaps.
      flow.fetched = std::min(flow.fetched, flow.extent);
  }
  return flows;
}

double loads_of_each_byte(const std::vector<Flow>& flows) {
  double asked = 0, distinct = 0;
  for (const Flow& flow : flows) {
    if (flow.stores || flow.start == 0) continue;
    asked += flow.asked;
    distinct += std::min({flow.asked, flow.fetched, flow.extent});
  }
  return distinct > 0 ? asked / distinct : 1;
}

double asked_of(const std::vector<Unit>& units, const Usage& work) {
  double sum = 0;
  for (const Unit unit : units) sum += work[unit];
  return sum;
}

// This function sets the floor's line to the line that uses these units most.
void find_busiest_line(Floor& floor, const std::vector<Unit>& units, const UsageByLine& lines,
                       const LaunchSamples& samples) {
  double most = 0;
  for (const auto& [where, work] : lines) {
    if (asked_of(units, work) > most) floor.where = where;
    most = std::max(most, asked_of(units, work));
  }
  CostlyCalls calls;
  for (sass::InstructionIndex index = 0; index < samples.spread.work.size(); ++index) {
    const double asked = asked_of(units, samples.spread.work[index]);
    if (asked > 0 && samples.names.line(index) == floor.where)
      calls.add(samples.names.called_from(index), asked);
  }
  floor.called_from = calls.costliest();
}

double sharers_in(const LaunchSamples& samples) {
  const Sample& together = samples.wave.copied_by_all > 0 ? samples.wave : samples.spread;
  return together.copied_by_all > 0 ? together.copied_by_block / together.copied_by_all : 1;
}

// The replay assumed that every miss goes to DRAM. Now the share that really does is known, so the
// blocks' times are corrected.
Workload workload_of(const LaunchCounters& launch, const LaunchSummary& summary,
                     const Traffic& dram) {
  const double to_dram = std::min(1.0, dram.read / std::max(1.0, summary.l2_read_bytes));
  const double for_a_miss = std::lerp(kL2Latency, kDramLatency, to_dram);
  const auto block_cycles = [&](const Delay& delay) {
    return delay.cycles - delay.misses * (kDramLatency - for_a_miss) + kBlockCycles +
           kWarpCycles * std::ceil(1.0 * launch.block_threads / kLanes);
  };
  Workload workload = summary.workload;
  workload.dram = dram;
  workload.block_cycles = block_cycles(summary.average_block);
  workload.longest_block_cycles = block_cycles(summary.longest_block);
  workload.waits_for_memory = summary.average_block.misses * for_a_miss;
  return workload;
}

// Each floor has a weight in the launch's time. A line gets its part of each floor's weight.
std::vector<LineShare> shares_of_lines(const LaunchSummary& summary, const Timing& timing) {
  double powers = 0;
  for (const Demand& demand : timing.demands) powers += std::pow(demand.ms, kOverlap);
  std::vector<LineShare> shares;
  for (const auto& [where, work] : summary.lines) {
    double share = 0;
    for (const Demand& demand : timing.demands) {
      if (const double asked = asked_of(demand.units, work); asked > 0) {
        share += std::pow(demand.ms, kOverlap) / powers * asked /
                 asked_of(demand.units, summary.workload.work);
      }
    }
    if (share > 0) shares.push_back({where, share});
  }
  return shares;
}

std::vector<std::string> doubts_about(const Gpu& gpu, const LaunchCounters& launch,
                                      const LaunchSamples& samples) {
  std::vector<std::string> doubts;
  if (samples.spread.cut_short)
    doubts.emplace_back(
        "a block runs for too long to follow to its end, if it has one, so this is only its start");
  if (launch.occupancy.blocks == 0)
    doubts.push_back(fmt::format("it would not launch on {}", gpu.title));
  if (const auto index = samples.spread.depends_on_data)
    doubts.push_back(
        fmt::format("what {} does depends on the data",
                    describe_place(samples.names.line(*index), samples.names.called_from(*index))));
  return doubts;
}

}  // namespace

LaunchSummary summarise_samples(const Gpu& gpu, const LaunchCounters& launch,
                                const LaunchSamples& samples) {
  const Sample& sample = samples.spread;
  const auto blocks = static_cast<double>(launch.blocks);
  const double scale = blocks / sample.blocks;
  LaunchSummary summary;
  summary.workload = {.blocks = blocks,
                      .resident = launch.occupancy.blocks,
                      .atomic_cycles = scale * sample.atomic_cycles,
                      .sharers = sharers_in(samples)};
  summary.flows = flows_of(samples, scale);
  summary.average_block = {sample.all_blocks.cycles / sample.blocks,
                           sample.all_blocks.misses / sample.blocks};
  summary.longest_block = sample.longest_block;
  summary.l2_read_bytes = scale * sample.l2_read_bytes;
  summary.flops = scale * sample.flops;
  summary.is_cut_short = sample.cut_short;
  summary.depends_on_data = sample.depends_on_data.has_value();
  summary.doubts = doubts_about(gpu, launch, samples);

  for (sass::InstructionIndex index = 0; index < sample.work.size(); ++index) {
    const Usage& work = sample.work[index];
    if (work[kIssue] == 0) continue;
    Usage& line = summary.lines[samples.names.line(index)];
    for (int unit = 0; unit < kUnits; ++unit) {
      line[unit] += work[unit] / sample.blocks;
      summary.workload.work[unit] += work[unit] / sample.blocks;
    }
  }
  for (const Demand& demand : timing_of(gpu, workload_of(launch, summary, {})).demands) {
    Floor& place = summary.places.emplace(demand.limiter, Floor{demand.limiter, 0}).first->second;
    find_busiest_line(place, demand.units, summary.lines, samples);
  }
  find_busiest_line(summary.divisions, {kIntegerDivisions}, summary.lines, samples);
  return summary;
}

Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, const LaunchSummary& summary,
                  const Traffic& dram) {
  const Workload workload = workload_of(launch, summary, dram);
  const Timing timing = timing_of(gpu, workload);
  const Traffic when_cold = L2Contents(gpu).run_launch(summary.flows);
  Estimate result{.gpu = &gpu,
                  .ms = timing.ms,
                  .is_lower_bound = summary.is_cut_short,
                  .floors = {{Limiter::kLaunch, timing.launch_ms}},
                  .lines = shares_of_lines(summary, timing),
                  .doubts = summary.doubts,
                  .flops = summary.flops,
                  .dram_bytes = when_cold.read + when_cold.written,
                  .cold_ms = timing_of(gpu, workload_of(launch, summary, when_cold)).ms,
                  .depends_on_data = summary.depends_on_data};
  for (const Demand& demand : timing.demands) {
    if (demand.ms > 0) result.floors.emplace_back(summary.places.at(demand.limiter)).ms = demand.ms;
  }
  std::ranges::stable_sort(result.floors, std::greater(), &Floor::ms);
  advise(result, {gpu, launch, workload, timing, summary.lines, summary.places, summary.divisions,
                  loads_of_each_byte(summary.flows), summary.flops});
  return result;
}

}  // namespace course::sim
