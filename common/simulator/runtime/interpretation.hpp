#pragma once

// What the two phases that interpret a launch's PTX have in common.

#include <set>

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/ptx/grid.hpp"
#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

class Interpretation {
 public:
  Interpretation(const Launch& launch, ptx::Program& program);
  ~Interpretation();
  Interpretation(const Interpretation&) = delete;
  Interpretation& operator=(const Interpretation&) = delete;

  ptx::RunSettings settings;
};

// Some of a launch's blocks.
struct BlockSet {
  std::uint64_t first_ones = 0;  // From block 0 on.
  std::set<std::uint64_t> others = {};

  bool contains(std::uint64_t block) const { return block < first_ones || others.contains(block); }
  std::uint64_t size() const { return first_ones + others.size(); }
  void add(std::uint64_t block);
};

}  // namespace course::sim
