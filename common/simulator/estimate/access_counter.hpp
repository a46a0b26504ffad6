#pragma once

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/observer.hpp"

namespace course::sim {

// Counts the accesses of the blocks that are checked, as their PTX makes them.
class AccessCounter : public Observer {
 public:
  // Adding up the cost of each request is slow, and is done only if `counts_lines`.
  AccessCounter(const Arrays& arrays, unsigned block_threads, bool counts_lines);

  // Sets `accesses`, `most_accesses`, `shared_reads` and `shared_reads_beside_copies`.
  void finish(LaunchCounters& launch) const;
  std::vector<LineCounters> lines() const;
};

}  // namespace course::sim
