#pragma once

// This file defines the budgets, which decide whether an answer is efficient.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

// A budget is a limit on one of the simulator's counters, such as the bytes moved per output. It
// judges what a kernel does, and not how the kernel is written. So any method that meets the limit
// passes.
class Budget {
 public:
  // The constructor parses text such as "bytes_per_output <= 11: advice for when it is missed". It
  // throws InputError.
  explicit Budget(std::string_view text);

  // A reading is the value of the counter in one run, compared with the limit.
  struct Reading {
    bool met;
    std::string text;  // An example is "bytes moved per output: 36.0 (budget: at most 11)".
    double value = 0;
  };
  // read() reads the counter from a run whose output has `outputs` entries. The budget is met if
  // either the optimised code or the debug PTX meets it. The debug PTX makes the accesses that the
  // source shows.
  Reading read(const sim::Report& report, std::uint64_t outputs) const;

  bool asks_for_parallelism() const;
  bool is_for_cpu() const;
  std::string counter() const;
  static std::vector<std::string> all_counters();
  const std::string& advice() const { return advice_; }

 private:
  Reading read_one(const sim::Report& report, std::uint64_t outputs) const;

  // This is an index into kCounters, in budget.cpp.
  std::size_t counter_ = 0;
  bool at_most_ = true;
  double limit_ = 0;
  std::string advice_;
};

}  // namespace course
