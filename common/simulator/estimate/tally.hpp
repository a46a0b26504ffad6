#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>

#include "common/simulator/memory/arrays.hpp"

namespace course::sim {

// What the places in a kernel's code, and the numbers of its arrays, stand for.
struct Names {
  std::function<SourceLine(Code)> line;
  std::function<std::string(std::uint64_t)> array;
};

// Adds up the cost of a launch's requests, by the place in the code that made them.
class Tally {
 public:
  void add(Code code, const Request& request);
  void add_steps(Code code, std::uint64_t steps, std::uint64_t lanes);

  // Sets the launch's lines, steps and atomics. `scale` is for a sample.
  void finish(const Names& names, LaunchCounters& launch, double scale = 1) const;

 private:
  struct Sum {
    Cost cost;
    Request example;
  };
  using Site = std::tuple<Code, Operation, std::uint64_t>;  // The last is the array's number.

  std::map<Site, Sum> sums_;
  std::unordered_map<Code, std::pair<std::uint64_t, std::uint64_t>> steps_;
  std::unordered_map<std::uint64_t, std::uint64_t> atomics_;  // At each address.
};

}  // namespace course::sim
