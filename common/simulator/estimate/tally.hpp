#pragma once

// This file turns the memory requests and instructions of a launch into the counters of its source
// lines.

#include <unordered_map>

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/estimate/names.hpp"
#include "common/simulator/estimate/pattern_cache.hpp"

namespace course::sim {

// A Tally adds up the cost of the requests of each instruction.
class Tally final : public sass::Counter {
 public:
  void count_request(sass::InstructionIndex index, const Request& request) override;
  void count_runs(sass::InstructionIndex index, std::uint64_t runs, std::uint64_t lanes) override;
  void count_bulk_request() override { ++bulk_requests_; }
  void count_bulk_bytes(std::uint32_t bytes, bool stores) override {
    (stores ? bulk_stored_ : bulk_loaded_) += bytes;
  }

  // This function sets the launch's lines, steps and atomics. For a sample, `scale` is the ratio of
  // all blocks to the sampled blocks.
  void finish(const Names& names, LaunchCounters& launch, double scale = 1) const;
  std::vector<LineCounters> lines(const Names& names, double scale = 1) const;

 private:
  // A Sum has one instruction's requests of one kind to one array.
  struct Sum {
    std::uint64_t array;
    Request example;
    Cost cost = {};
    PatternCache<Cost> costs = {};
  };
  struct Runs {
    sass::InstructionIndex index;
    std::uint64_t runs, lanes;
  };

  Sum& sum_for(sass::InstructionIndex index, const Request& request);
  std::vector<LineSteps> steps(const Names& names, double scale) const;

  // The index is the instruction's. Most have one Sum, or none.
  std::vector<std::vector<Sum>> sums_;
  std::vector<Runs> runs_;
  std::uint64_t bulk_requests_ = 0, bulk_loaded_ = 0, bulk_stored_ = 0;
  // This counts the atomics at each address.
  std::unordered_map<std::uint64_t, std::uint64_t> atomics_;
};

}  // namespace course::sim
