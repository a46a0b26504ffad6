#pragma once

// This file has what is common to the phases that interpret a launch's PTX.

#include <set>

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/ptx/grid.hpp"
#include "common/simulator/runtime/device_services.hpp"

namespace course::sim {

// An Interpretation prepares one run of the interpreter. It sets the kernel's arguments and the
// limits. For a cooperative launch, it also owns the memory of the grid's barrier.
class Interpretation {
 public:
  Interpretation(const Launch& launch, ptx::Program& program);
  ~Interpretation();
  Interpretation(const Interpretation&) = delete;
  Interpretation& operator=(const Interpretation&) = delete;

  ptx::RunSettings settings;

 private:
  DeviceServices device_services_;
};

// A BlockSet is a set of block numbers. It is small if the blocks are added in order.
struct BlockSet {
  std::uint64_t first_ones = 0;  // The set has every block below this number.
  std::set<std::uint64_t> others = {};

  bool contains(std::uint64_t block) const { return block < first_ones || others.contains(block); }
  std::uint64_t size() const { return first_ones + others.size(); }
  void add(std::uint64_t block);
};

}  // namespace course::sim
