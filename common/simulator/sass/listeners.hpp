#pragma once

// This file has the two interfaces through which the replay reports what it does. The replay itself
// knows nothing of counters, caches or estimates.

#include <cstdint>

#include "common/simulator/gpus/units.hpp"
#include "common/simulator/memory/request.hpp"

namespace course::sim::sass {

using InstructionIndex = std::uint32_t;  // This is a place in the kernel's machine code.

// A Counter counts what a profiler counts.
class Counter {
 public:
  virtual void count_request(InstructionIndex index, const Request& request) = 0;
  virtual void count_runs(InstructionIndex index, std::uint64_t runs, std::uint64_t lanes) = 0;
  // One instruction is one request, however many rows TMA moves for it.
  virtual void count_bulk_request() = 0;
  virtual void count_bulk_bytes(std::uint32_t bytes, bool stores) = 0;

 protected:
  ~Counter() = default;
};

// A TimingModel says how long each request takes, and adds up the work of the GPU's units.
class TimingModel {
 public:
  // A Route says how a request travels through the caches.
  struct Route {
    bool skips_l1 = false, is_of_floats = true;
    bool is_copy = false, is_local = false, is_to_other_block = false;
  };
  struct Service {
    Delay delay;              // The data is ready after this time.
    int cache_lines = 0;      // L1 had to look up this many lines.
    double store_cycles = 0;  // A store occupies the link from the SM to L2 for this long.
  };

  virtual Service serve(InstructionIndex index, const Request& request, const Route& route,
                        double now) = 0;
  // This function serves adjacent bytes that TMA reads or writes. The address has the same form as
  // those in a Request.
  virtual Service serve_in_bulk(InstructionIndex index, std::uint64_t address, std::uint32_t bytes,
                                bool stores) = 0;
  virtual void add_work(InstructionIndex index, Unit unit, double amount) = 0;
  virtual void add_flops(double flops) = 0;
  virtual void end_cluster(const Delay& duration) = 0;

 protected:
  ~TimingModel() = default;
};

}  // namespace course::sim::sass
