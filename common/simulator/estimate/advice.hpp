#pragma once

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/gpus/units.hpp"

namespace course::sim {

// To and from DRAM, in bytes.
struct Traffic {
  double read = 0, written = 0;
  double needed = 0;  // If each byte that is used moved once, and no other.
};

struct Symptoms {
  const LaunchCounters& launch;
  unsigned threads;
  const Usage& work;
  const Traffic& dram;
  const Floor& divisions;  // Its line is the one with the most divisions of integers.
};

// Says why the highest floor is so high, and what to try.
void advise(Estimate& estimate, const Symptoms& symptoms);

}  // namespace course::sim
