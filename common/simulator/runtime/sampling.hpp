#pragma once

// This file chooses the blocks that the slow checks see, and gives each launch a budget for them.
// Budgets count instructions and never time, so a program gets the same findings in every run.

#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

struct CheckedSample {
  BlockSet finished;
  ptx::GridResult run;
};

// This function checks all blocks if the budget allows that, or if there is no budget. Otherwise it
// checks the blocks where bugs usually show: the first and the last busy block along each axis, and
// some neighbours. A block is busy if it uses global memory. `memory_used` gives the bytes that the
// checks have taken so far.
CheckedSample check_sample(const ptx::RunSettings& settings, const std::string& kernel,
                           std::optional<std::uint64_t> budget,
                           const std::function<std::size_t()>& memory_used);

// A SamplingBudget shares out the instructions for checks. A kernel's first launches may take
// seconds. Each later launch still gets a share of what it costs to run, and a small launch is
// always checked whole.
class SamplingBudget {
 public:
  // A caller that cannot wait so long can set a lower limit for each kernel.
  explicit SamplingBudget(std::uint64_t limit_for_kernel = UINT64_MAX) : limit_(limit_for_kernel) {}

  std::uint64_t for_launch(const Kernel& kernel) const;
  // `checked` and `run` are the instructions that a launch used in those two phases.
  void spend(const Kernel& kernel, std::uint64_t checked, std::uint64_t run);

 private:
  struct History {
    std::uint64_t spent = 0, latest_run = 0;
  };

  std::uint64_t limit_;
  std::map<const Kernel*, History> histories_;
  std::uint64_t spent_ = 0;
};

}  // namespace course::sim
