#pragma once

// This file tracks which registers hold values that came from the program's arrays. It notes
// whether such a value ever decides an address or a branch. If none does, the counters are right
// for any data.

#include <optional>

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

class DataFlow {
 public:
  explicit DataFlow(const std::vector<Instruction>& program);

  void follow(const Execution& x);  // Call this after each instruction.

  bool is_exact() const { return is_exact_; }  // This is true if no result was skipped.
  std::optional<InstructionIndex> first_decision() const { return first_decision_; }

 private:
  // Dependences lists what an instruction reads and writes, as indices into Warp::from_data.
  struct Dependences {
    int guard, output;
    std::vector<int> inputs = {}, addresses = {}, predicate_outputs = {};
    bool has_address = false, is_decision = false;
    bool has_result = false, is_never_worked_out = false;
  };

  std::vector<Dependences> dependences_;
  bool is_exact_ = true;
  std::optional<InstructionIndex> first_decision_;
};

}  // namespace course::sim::sass
