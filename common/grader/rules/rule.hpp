#pragma once

// This file defines the rules, which check how an answer gets its result. A right result is not
// enough if, for example, the CPU computed it. Each rule watches the calls of the learner's
// function, and adds what it finds to the run's outcome. rules_for(), in examination.cpp, chooses
// the rules of an exercise.

#include <memory>

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/harness/workbench.hpp"

namespace course {

class Rule {
 public:
  virtual ~Rule() = default;

  virtual void before_call(const Operands& /*operands*/) {}
  virtual void on_memory_use(const sim::MemoryUse& /*use*/) {}  // Only the simulator calls this.
  virtual void after_call(const Operands& /*operands*/) {}
  // The examination calls this after each run, and the rule adds its complaint or finding, if it
  // has one.
  virtual void judge(Outcome& outcome) = 0;

  // wants_second_call() returns whether the rule needs another call with the same sizes to be sure.
  virtual bool wants_second_call() const { return false; }
};

// An array that is passed as a pointer to const must not be written.
std::unique_ptr<Rule> const_inputs_rule(const Kind& kind);

// Device memory must be freed. If `may_keep` is true, memory may instead be kept for the next call.
std::unique_ptr<Rule> no_leaks_rule(bool may_keep);

// The kernels must do the work, and not the CPU. The first rule is for a function that takes device
// pointers, and the second for one that takes host pointers.
std::unique_ptr<Rule> data_stays_on_device_rule();
std::unique_ptr<Rule> results_come_from_kernels_rule();

// Only the starter's kernel, unchanged, may do the work.
std::unique_ptr<Rule> given_kernel_rule(const Exercise& exercise,
                                        const std::filesystem::path& answer);

}  // namespace course
