#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

// A limit on one of the simulator's counters. It judges what a kernel does, not how it is written,
// so every honest way of meeting it passes.
class Budget {
 public:
  // From "bytes_per_output <= 11: advice for when it is missed". Throws InputError.
  explicit Budget(std::string_view text);

  struct Reading {
    bool met;
    std::string text;  // "bytes moved per output: 36.0 (budget: at most 11)"
    double value = 0;
  };
  // It is met if the compiled code meets it, or the debug PTX, whose accesses are those of the
  // source.
  Reading read(const sim::Report& report, std::uint64_t outputs) const;

  bool asks_for_parallelism() const;
  bool is_for_cpu() const;
  std::string counter() const;
  static std::vector<std::string> all_counters();
  const std::string& advice() const { return advice_; }

 private:
  Reading read_one(const sim::Report& report, std::uint64_t outputs) const;

  std::size_t counter_ = 0;
  bool at_most_ = true;
  double limit_ = 0;
  std::string advice_;
};

}  // namespace course
