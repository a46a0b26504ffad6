// This file finds the causes of slowness in how the work is shared among blocks and warps.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/estimate/causes.hpp"
#include "common/simulator/estimate/counter_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

double warps_in_block(const LaunchCounters& launch) { return 1.0 * launch.block_threads / kLanes; }

// This many elements for each thread are enough to keep memory busy, and take few registers.
constexpr double kElementsForThread = 4;

// This is true if a warp ends after so few instructions that it can hardly have a loop.
bool has_short_warps(const Symptoms& symptoms, double instructions) {
  return symptoms.workload.work[kIssue] < instructions * warps_in_block(symptoms.launch);
}

}  // namespace

// This is true if the whole grid has less than half of the warps that the GPU could hold at once.
bool has_few_threads(const Symptoms& symptoms) {
  const double room = symptoms.launch.occupancy.percent / 100 * symptoms.gpu.most_warps;
  return 2 * symptoms.workload.blocks * warps_in_block(symptoms.launch) < symptoms.gpu.sms * room;
}

MaybeCause last_wave(const Symptoms& symptoms, int at_once) {
  const std::uint64_t blocks = symptoms.launch.blocks;
  const std::uint64_t wave = std::uint64_t{1} * symptoms.gpu.sms * at_once;
  const std::uint64_t waves = (blocks + wave - 1) / wave;
  // The waves count as full if the blocks fill this share of them.
  constexpr double kFullEnough = 0.7;
  if (waves == 1 || static_cast<double>(blocks) > kFullEnough * static_cast<double>(waves * wave))
    return std::nullopt;
  return Cause{
      fmt::format("its {} blocks run in {} waves of {}, and the last wave has only {}, so most SMs "
                  "then stand idle",
                  with_commas(blocks), waves, with_commas(wave), blocks % wave),
      fmt::format("launch a multiple of {} blocks, or many more and smaller ones.", wave),
      [=](Workload& workload) { workload.share_among(static_cast<double>(waves * wave)); }};
}

MaybeCause uneven_blocks(const Symptoms& symptoms) {
  const Workload& now = symptoms.workload;
  const double waves = std::ceil(now.blocks / symptoms.gpu.sms / now.resident);
  if (now.longest_block_cycles < kWasteful * waves * now.block_cycles) return std::nullopt;
  return Cause{fmt::format("its slowest block takes {} times as long as the average one, and ends "
                           "long after the others",
                           two_digits(now.longest_block_cycles / now.block_cycles)),
               "share the work more evenly, among many more and smaller blocks, and start the "
               "longest ones first.",
               [](Workload& workload) { workload.longest_block_cycles = workload.block_cycles; }};
}

// The compiler can give up about a third of its registers before it has to spill.
MaybeCause registers_for_one_more_block(const Symptoms& symptoms) {
  const LaunchCounters& launch = symptoms.launch;
  const int blocks = launch.occupancy.blocks;
  Resources fewer = launch.resources;
  while (occupancy(symptoms.gpu, fewer, launch.block_threads).blocks == blocks) {
    if (3 * --fewer.registers < 2 * launch.resources.registers) return std::nullopt;
  }
  return Cause{fmt::format("with {} registers a thread, an SM holds only {} block{}",
                           launch.resources.registers, blocks, blocks == 1 ? "" : "s"),
               fmt::format("write __launch_bounds__({}, {}) before the kernel's name, so that the "
                           "compiler keeps to {}.",
                           launch.block_threads, blocks + 1, fewer.registers),
               [](Workload& workload) { ++workload.resident; }};
}

Cause idle_sms(const Symptoms& symptoms) {
  const std::uint64_t blocks = symptoms.launch.blocks;
  const int sms = symptoms.gpu.sms;
  return {fmt::format("the grid has {} block{} for {} SMs", blocks, blocks == 1 ? "" : "s", sms),
          fmt::format("share the work among many more threads, in many more blocks. This GPU "
                      "has room for {} threads at once.",
                      with_commas(std::uint64_t{kLanes} * sms * symptoms.gpu.most_warps)),
          [=](Workload& workload) { workload.share_among(1.0 * sms * workload.resident); }};
}

Cause tiny_blocks(const Symptoms& symptoms) {
  return {
      fmt::format("each of its {} blocks does very little", with_commas(symptoms.launch.blocks)),
      "launch a quarter as many blocks, and give each more threads, or each thread several "
      "elements.",
      [](Workload& workload) { workload.join_blocks(kElementsForThread); }};
}

Cause waiting_warps(const Symptoms& symptoms, const std::string& place) {
  const LaunchCounters& launch = symptoms.launch;
  const Gpu& gpu = symptoms.gpu;
  const Workload& now = symptoms.workload;
  const double warps = now.blocks * warps_in_block(launch);
  if (now.blocks < gpu.sms) return idle_sms(symptoms);
  // With fewer instructions than the first number, a warp spends more time starting than working.
  // With fewer than the second, each thread handles just one element.
  constexpr double kHardlyAny = 50, kForOneElement = 100;
  if (now.dram.read == 0 && has_short_warps(symptoms, kHardlyAny)) return tiny_blocks(symptoms);

  const bool has_one_element = has_short_warps(symptoms, kForOneElement) &&
                               now.blocks >= kElementsForThread * gpu.sms * now.resident;
  const auto wait_together = [=](Workload& workload) {
    if (has_one_element) return workload.join_blocks(kElementsForThread);
    workload.shorten_waits(1 / kElementsForThread);
  };
  if (has_few_threads(symptoms)) {
    return {fmt::format("an SM has too few warps, about {:.2g}, to turn to while one waits at {}",
                        warps / gpu.sms, place),
            "share the work among many more threads, or let each ask for several values before it "
            "uses the first.",
            [&](Workload& workload) { workload.share_among(1.0 * gpu.sms * workload.resident); }};
  }
  if (const MaybeCause cause = waits_for_common_values(symptoms, place)) return *cause;
  constexpr double kLowOccupancy = 50;  // This is a percentage.
  if (launch.occupancy.percent <= kLowOccupancy) {
    const std::string_view limit = launch.occupancy.limit;
    return {fmt::format("warps wait at {}, and its {} leave room for few others", place,
                        limit == "blocks"          ? "small blocks"
                        : limit == "shared memory" ? "shared arrays"
                                                   : limit),
            "make room for more warps on an SM, or let each thread ask for several values before "
            "it uses the first.",
            wait_together};
  }
  return {fmt::format("warps wait at {}, with little else to do", place),
          "give each thread several elements, and load them all before using the first.",
          wait_together};
}

}  // namespace course::sim
