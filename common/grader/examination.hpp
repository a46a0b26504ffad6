#pragma once

// This file runs a learner's functions on test cases, and records the outcomes in the examiner's
// state. Each run has limits on time and memory (limits.hpp), and must obey the rules
// (rules/rule.hpp). The same code serves the simulator, a real GPU and the CPU.

#include <memory>

#include "common/grader/case_list.hpp"
#include "common/grader/examiner_process.hpp"
#include "common/grader/rules/rule.hpp"

namespace course {

// A plan says how one case is run, and how many seconds it may take.
struct RunPlan {
  RunOptions options = {};
  int seconds = 10;
  std::function<void(double share)> on_launch_progress = {};
  bool is_last = false;  // This is true if the functions will not be run again.
};

// This is the work that the simulator has done so far in one run.
struct SimulatedWork {
  std::uint64_t instructions = 0, tensor_multiply_adds = 0;
};

class Examination : private sim::Listener {
 public:
  Examination(const Task& task, std::vector<Step> steps);

  // check_small_sizes() runs the small cases. `when_half_passed` is called once half of them have
  // passed.
  void check_small_sizes(const std::function<void()>& when_half_passed = [] {});

  // check() runs one case, and records a wrong result or a finding. A finding is a bug that the
  // simulator or a rule has seen.
  Outcome check(const TestCase& test_case, const RunPlan& plan);

  // rehearse_launches() runs only the host code of a case that is too large to simulate. It checks
  // that each launch is within the GPU's limits.
  sim::Report rehearse_launches(const TestCase& test_case);

  CaseId id_of(const TestCase& test_case) const;
  const std::vector<Step>& steps() const { return steps_; }
  const SimulatedWork& work_of_latest_run() const { return work_; }

  static RunPlan plan_for_small_size(const Shape& shape);

 private:
  Outcome run(const TestCase& test_case, const RunPlan& plan);
  Outcome call_again(const TestCase& test_case, const RunPlan& plan);
  Step under_rules(const TestCase& test_case);
  void record(const CaseId& id, const Outcome& outcome);

  void on_memory_use(const sim::MemoryUse& use) override;
  void on_progress(double share) override;
  void on_run(std::uint64_t instructions, std::uint64_t tensor_multiply_adds) override;

  const Task& task_;
  std::vector<Step> steps_;
  std::vector<std::unique_ptr<Rule>> rules_;
  bool is_in_answer_ = false;
  std::function<void(double)> on_launch_progress_;
  SimulatedWork work_;
};

}  // namespace course
