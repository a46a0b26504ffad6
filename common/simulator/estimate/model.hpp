#pragma once

// The model that docs/estimate.md describes: from what a launch asks of a GPU, to its time. It
// works on plain numbers, so the advice can change one of them and ask again.

#include <vector>

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/gpus/units.hpp"

namespace course::sim {

// To and from DRAM, in bytes.
struct Traffic {
  double read = 0, written = 0;
  double needed = 0;  // If each byte that is used moved once, and no other.

  void keep_only_needed();
  bool operator==(const Traffic&) const = default;
};

struct Workload {
  double blocks = 0;
  int resident = 0;  // The blocks that fit on an SM together.
  Usage work{};      // Of the average block.
  // In cycles, on an idle GPU: of the average block, and of the slowest.
  double life = 0, longest_life = 0;
  double waits_for_memory = 0;  // The part of `life` that is spent waiting for L2 or DRAM.

  Traffic dram = {};
  double atomic_cycles = 0;
  double sharers = 1;  // How many blocks copy each line of memory at about the same time.

  double integer_work() const { return work[kLogic] + work[kMultiply] - work[kHalves]; }

  // The changes that remedies are made of.
  void scale(std::initializer_list<Unit> units, double factor);
  void shorten_waits(double factor);       // Those for memory.
  void shorten_work(double factor);        // The rest of a block's life.
  void remove_instructions(double count);  // With their part of a block's life.
  void remove_integer_work(double count);  // Or all of it, if there is less.
  void share_among(double more_blocks);
  void join_blocks(
      double in_each);  // Its threads take several elements, and wait for them together.
};

// A floor, and the units by which it is shared out among the lines.
struct Demand {
  Limiter limiter;
  double ms;
  std::vector<Unit> units = {};
  double queued_ms = 0;  // The part of it that goes on beside the warps.
};

struct Timing {
  double ms = 0, launch_ms = 0;
  std::vector<Demand> demands = {};

  double floor_ms(Limiter limiter) const;
};

Timing timing_of(const Gpu& gpu, const Workload& workload);

}  // namespace course::sim
