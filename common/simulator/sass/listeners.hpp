#pragma once

// What the replay tells others as it runs. It knows nothing of counters, caches or estimates.

#include <cstdint>

#include "common/simulator/gpus/units.hpp"
#include "common/simulator/memory/request.hpp"

namespace course::sim::sass {

using InstructionIndex = std::uint32_t;  // Its place in the kernel's machine code.

// Counts what a profiler counts.
class Counter {
 public:
  virtual void count_request(InstructionIndex index, const Request& request) = 0;
  virtual void count_runs(InstructionIndex index, std::uint64_t runs, std::uint64_t lanes) = 0;

 protected:
  ~Counter() = default;
};

// Says how long each request takes, and adds up the work of the GPU's units.
class TimingModel {
 public:
  struct Route {
    bool skips_l1 = false, is_of_floats = true;
  };
  struct Service {
    Delay delay;          // Until the data is there.
    int cache_lines = 0;  // That had to be looked up.
  };

  virtual Service serve(InstructionIndex index, const Request& request, const Route& route,
                        double now) = 0;
  virtual void add_work(InstructionIndex index, Unit unit, double amount) = 0;
  virtual void add_flops(double flops) = 0;
  virtual void end_block(const Delay& duration) = 0;

 protected:
  ~TimingModel() = default;
};

}  // namespace course::sim::sass
