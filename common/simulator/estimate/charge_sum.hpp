#pragma once

// This file adds up those charges of a program that have something in common.

#include <functional>
#include <string>
#include <vector>

#include "common/simulator/estimate/program.hpp"

namespace course::sim {

// A ChargeSum adds up some charges, and names the lines of the highest ones.
struct ChargeSum {
  double calls = 0, repeats = 0, bytes = 0, repeated_bytes = 0, ms = 0, busy_ms = 0;
  std::vector<std::string> lines;

  explicit operator bool() const { return calls > 0; }
  std::string where() const;  // The result is like " at a.cu:7 and a.cu:9", or is empty.
  std::string count() const;
  double share_repeated() const { return repeats / calls; }
};

ChargeSum sum_if(const ProgramEstimate& program, const std::function<bool(const Charge&)>& counts);

inline bool is_bus_copy(const Charge& charge) {
  return charge.activity == Activity::kCopyIn || charge.activity == Activity::kCopyOut;
}

}  // namespace course::sim
