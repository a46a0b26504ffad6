#pragma once

// From what a sample of blocks asked of the GPU to the time of the whole launch. docs/estimate.md
// walks through it.

#include "common/simulator/estimate/advice.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/estimate/names.hpp"
#include "common/simulator/estimate/sample.hpp"

namespace course::sim {

struct Evidence {
  Sample spread;  // Whole blocks, from all over the grid.
  Sample wave;    // The beginnings of blocks that run at the same time. It may be empty.
  Names names;
  std::function<Range(std::uint64_t)> array_range;  // It is empty for local memory.

  // Some samples have only blocks from the start of the work, and so do not show how far the others
  // reach into the arrays.
  bool is_of_start = false;
};

// All that is known of a launch, apart from what it finds in L2.
struct Survey {
  Workload workload;  // With neither traffic nor lives.
  std::vector<Flow> flows;
  Delay average_block, longest_block;
  double l2_read_bytes = 0, flops = 0;

  UsageByLine lines;
  std::map<Limiter, Floor> places;  // The line that asks most of each floor.
  Floor divisions{Limiter::kInstructions, 0};
  bool is_cut_short = false, depends_on_data = false;
  std::vector<std::string> doubts;
};

// In both, `launch` has its counters, resources and occupancy.
Survey survey_of(const Gpu& gpu, const LaunchCounters& launch, const Evidence& evidence);
Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, const Survey& survey,
                  const Traffic& dram);

}  // namespace course::sim
