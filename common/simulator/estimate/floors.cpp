#include "common/simulator/estimate/floors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/gpus/rates.hpp"

namespace course::sim {
namespace {

std::vector<Flow> flows_of(const Evidence& evidence, double scale) {
  std::vector<Flow> flows;
  for (const auto& [name, stream] : evidence.spread.streams) {
    if (stream.by_all == 0) continue;
    const auto in_wave = evidence.wave.streams.find(name);
    const bool was_seen = in_wave != evidence.wave.streams.end() && in_wave->second.by_all > 0;
    const Stream& together = was_seen ? in_wave->second : stream;
    const std::uint64_t low = std::min(stream.low, together.low);
    const Range array = evidence.array_range(name.first);
    Flow& flow = flows.emplace_back(
        Flow{.stores = name.second,
             .asked = scale * stream.asked,
             .fetched = scale * stream.fetched * together.by_all / together.by_block,
             .start = array.bytes ? array.start + low % start_of_array(1) : 0,
             .extent = static_cast<double>(std::max(stream.high, together.high) - low)});
    if (evidence.is_of_start) {
      const auto whole_array = static_cast<double>(array.bytes);
      flow.extent = std::max(flow.extent, std::min(whole_array, scale * stream.by_all));
    }
    if (flow.stores && !was_seen &&
        stream.fetched == stream.by_block)  // Neighbours fill in each other's gaps.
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

double sharers_in(const Evidence& evidence) {
  const Sample& together = evidence.wave.copied_by_all > 0 ? evidence.wave : evidence.spread;
  return together.copied_by_all > 0 ? together.copied_by_block / together.copied_by_all : 1;
}

Workload workload_of(const LaunchCounters& launch, const Survey& survey, const Traffic& dram) {
  const double to_dram = std::min(1.0, dram.read / std::max(1.0, survey.l2_read_bytes));
  const double for_a_miss = std::lerp(kL2Latency, kDramLatency, to_dram);
  const auto life = [&](const Delay& delay) {
    return delay.cycles - delay.misses * (kDramLatency - for_a_miss) + kBlockCycles +
           kWarpCycles * std::ceil(1.0 * launch.block_threads / kLanes);
  };
  Workload workload = survey.workload;
  workload.dram = dram;
  workload.life = life(survey.average_block);
  workload.longest_life = life(survey.longest_block);
  workload.waits_for_memory = survey.average_block.misses * for_a_miss;
  return workload;
}

std::vector<LineShare> shares_of_lines(const Survey& survey, const Timing& timing) {
  double powers = 0;
  for (const Demand& demand : timing.demands) powers += std::pow(demand.ms, kOverlap);
  std::vector<LineShare> shares;
  for (const auto& [where, work] : survey.lines) {
    double share = 0;
    for (const Demand& demand : timing.demands) {
      if (const double asked = asked_of(demand.units, work); asked > 0) {
        share += std::pow(demand.ms, kOverlap) / powers * asked /
                 asked_of(demand.units, survey.workload.work);
      }
    }
    if (share > 0) shares.push_back({where, share});
  }
  return shares;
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

Survey survey_of(const Gpu& gpu, const LaunchCounters& launch, const Evidence& evidence) {
  const Sample& sample = evidence.spread;
  const auto blocks = static_cast<double>(launch.blocks);
  const double scale = blocks / sample.blocks;
  Survey survey;
  survey.workload = {.blocks = blocks,
                     .resident = launch.occupancy.blocks,
                     .atomic_cycles = scale * sample.atomic_cycles,
                     .sharers = sharers_in(evidence)};
  survey.flows = flows_of(evidence, scale);
  survey.average_block = {sample.all_blocks.cycles / sample.blocks,
                          sample.all_blocks.misses / sample.blocks};
  survey.longest_block = sample.longest_block;
  survey.l2_read_bytes = scale * sample.l2_read_bytes;
  survey.flops = scale * sample.flops;
  survey.is_cut_short = sample.cut_short;
  survey.depends_on_data = sample.depends_on_data.has_value();
  survey.doubts = doubts_about(gpu, launch, evidence);

  for (sass::InstructionIndex index = 0; index < sample.work.size(); ++index) {
    const Usage& work = sample.work[index];
    if (work[kIssue] == 0) continue;
    Usage& line = survey.lines[evidence.names.line(index)];
    for (int unit = 0; unit < kUnits; ++unit) {
      line[unit] += work[unit] / sample.blocks;
      survey.workload.work[unit] += work[unit] / sample.blocks;
    }
  }
  for (const Demand& demand : timing_of(gpu, workload_of(launch, survey, {})).demands) {
    Floor& place = survey.places.emplace(demand.limiter, Floor{demand.limiter, 0}).first->second;
    find_busiest_line(place, demand.units, survey.lines, evidence);
  }
  find_busiest_line(survey.divisions, {kIntegerDivisions}, survey.lines, evidence);
  return survey;
}

Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, const Survey& survey,
                  const Traffic& dram) {
  const Workload workload = workload_of(launch, survey, dram);
  const Timing timing = timing_of(gpu, workload);
  const Traffic when_cold = L2Contents(gpu).run_launch(survey.flows);
  Estimate result{.gpu = &gpu,
                  .ms = timing.ms,
                  .is_least = survey.is_cut_short,
                  .floors = {{Limiter::kLaunch, timing.launch_ms}},
                  .lines = shares_of_lines(survey, timing),
                  .doubts = survey.doubts,
                  .flops = survey.flops,
                  .dram_bytes = when_cold.read + when_cold.written,
                  .cold_ms = timing_of(gpu, workload_of(launch, survey, when_cold)).ms,
                  .depends_on_data = survey.depends_on_data};
  for (const Demand& demand : timing.demands) {
    if (demand.ms > 0) result.floors.emplace_back(survey.places.at(demand.limiter)).ms = demand.ms;
  }
  std::ranges::stable_sort(result.floors, std::greater(), &Floor::ms);
  advise(result, {gpu, launch, workload, timing, survey.lines, survey.places, survey.divisions,
                  loads_of_each_byte(survey.flows), survey.flops});
  return result;
}

}  // namespace course::sim
