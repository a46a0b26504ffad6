#pragma once

// This file scales up a sample of blocks to the time of the whole launch. docs/estimate_model.md
// explains the method.

#include "common/simulator/estimate/advice.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/estimate/names.hpp"
#include "common/simulator/estimate/sample.hpp"

namespace course::sim {

// LaunchSamples holds the two samples that the replay takes of one launch.
struct LaunchSamples {
  Sample spread;  // This sample has whole blocks, from all over the grid.
  Sample wave;    // This one has the beginnings of blocks that run together. It may be empty.
  Names names;
  std::function<Range(std::uint64_t)> array_range;  // The range is empty for local memory.

  // This is true if the samples have only blocks from the start of the work. Such samples do not
  // show how far the other blocks reach into the arrays.
  bool is_of_start = false;
};

// A LaunchSummary has everything about a launch that does not depend on what is in L2 at its start.
// So a later launch of the same kind can reuse it.
struct LaunchSummary {
  Workload workload;  // The DRAM traffic and the blocks' cycles are not filled in yet.
  std::vector<Flow> flows;
  Delay average_block, longest_block;
  double l2_read_bytes = 0, flops = 0;

  UsageByLine lines;
  std::map<Limiter, Floor> places;  // Each floor has the line that adds most to it.
  Floor divisions{Limiter::kInstructions, 0};
  bool is_cut_short = false, depends_on_data = false;
  std::vector<std::string> doubts;
};

// For both functions, `launch` must already have its counters, resources and occupancy.
LaunchSummary summarise_samples(const Gpu& gpu, const LaunchCounters& launch,
                                const LaunchSamples& samples);
Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, const LaunchSummary& summary,
                  const Traffic& dram);

}  // namespace course::sim
