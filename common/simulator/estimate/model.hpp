#pragma once

// This file is the model that docs/estimate_model.md describes. It turns what a launch asks of a
// GPU into a time. The model works on plain numbers, so the advice can change one of them and ask
// again.

#include <vector>

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/gpus/units.hpp"

namespace course::sim {

// Traffic counts the bytes that move from and to DRAM.
struct Traffic {
  double read = 0, written = 0;
  double needed = 0;  // This much would move if only the used bytes moved, and each only once.

  void keep_only_needed();
  bool operator==(const Traffic&) const = default;
};

// A Workload is all that the model needs to know about a launch.
struct Workload {
  double blocks = 0;
  int resident = 0;  // This many blocks fit on an SM together.
  Usage work{};      // This is the work of the average block.
  // The average block and the slowest block would take this long on an idle GPU.
  double block_cycles = 0, longest_block_cycles = 0;
  // The average block waits for L2 or DRAM for this many of its cycles.
  double waits_for_memory = 0;

  Traffic dram = {};
  double atomic_cycles = 0;  // Atomics keep the busiest part of L2 busy for this long.
  double sharers = 1;        // This many blocks copy each cache line at about the same time.

  double integer_work() const { return work[kLogic] + work[kMultiply] - work[kHalves]; }

  // The advice describes each remedy with these changes.
  void scale(std::initializer_list<Unit> units, double factor);
  void shorten_waits(double factor);       // This scales a block's waits for memory.
  void shorten_work(double factor);        // This scales the rest of a block's cycles.
  void remove_instructions(double count);  // The block's cycles fall in proportion.
  void remove_integer_work(double count);  // If there is less than `count`, all of it goes.
  void share_among(double more_blocks);    // The same work is spread over this many blocks.
  // One block does the work of `in_each` blocks. Each thread then takes several elements, and
  // waits for them together.
  void join_blocks(double in_each);
};

// A Demand is a floor inside the model. Its time is shared among the source lines by their use of
// `units`.
struct Demand {
  Limiter limiter;
  double ms;
  std::vector<Unit> units = {};
  double queued_ms = 0;  // This part of the time passes in a queue, while the warps go on.
};

struct Timing {
  double ms = 0, launch_ms = 0;
  std::vector<Demand> demands = {};

  double floor_ms(Limiter limiter) const;
};

Timing timing_of(const Gpu& gpu, const Workload& workload);

}  // namespace course::sim
