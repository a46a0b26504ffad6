#pragma once

// Runs steps on one set of inputs: places the data, poisons and fences the output, checks, times.

#include <optional>
#include <span>

#include "common/device/resources.hpp"
#include "common/device/timing.hpp"
#include "common/harness/obstacles.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct RunOptions {
  double timing_budget_ms = 0;  // 0 runs a step once, untimed. Simulated steps are never timed.
  bool hurry = false;           // Whether slow work may be timed on a single run.
  bool trace = true;            // On the simulator: collect counters and findings.
  bool check = true;
  bool keep_output = true;  // Whether to fetch it from the device. A check needs it.
  sim::Recording::Options simulation = {};
  Coverage coverage = Coverage::kSample;
  bool watch_inputs = false;  // Whether to find out which inputs the step changes.
};

struct Outcome {
  Shape shape;
  Verdict verdict = {};
  std::optional<Timing> timing = {};
  sim::Report report = {};
  std::optional<std::string> skipped = {};  // The reason, if the step did not run.
  bool extrapolated = false;
  std::optional<std::size_t> workspace_bytes = {};  // If the step is one that asks for any.
  std::string method = {};
  std::vector<std::size_t> changed_inputs = {};  // With RunOptions::watch_inputs. The first is 0.

  bool failed() const { return !verdict.correct() || report.has_errors(); }
};

class Workbench {
 public:
  Workbench(const Problem& problem, const Shape& shape, std::uint64_t seed);
  Workbench(const Problem& problem, Shape shape, std::vector<Bytes> inputs);

  Outcome run(const Step& step, const RunOptions& how);

  std::span<const std::byte> output() const;  // Of the latest run.
  double work() const { return problem_.work(shape_); }

  // This shows the start of each input and of the latest output, for a check that shows nothing.
  WrongOutput excerpts() const;

 private:
  Operands on_host();
  Operands on_device(std::size_t fence);
  void run_once(const Step& step, const Operands& operands, const RunOptions& how,
                Outcome& outcome);
  Verdict judge(const Step& step, Coverage coverage, void* workspace);
  // Each undoes what a step did to the inputs, and returns which of them it had changed.
  std::vector<std::size_t> restore_host_inputs(const std::vector<Bytes>& originals);
  std::vector<std::size_t> restore_device_inputs();

  const Problem& problem_;
  Shape shape_;
  std::vector<Bytes> inputs_;
  Bytes fenced_output_;
  std::vector<DeviceBuffer<std::byte>> device_inputs_;
  DeviceBuffer<std::byte> device_output_;
};

// What went wrong, if anything: the checker's complaint and the simulator's findings.
std::string describe_trouble(const Outcome& outcome, const std::string& subject);

// A step on the ragged shapes, smallest first. Stops after the first that fails.
std::vector<Outcome> run_ragged(const Problem& problem, const Step& step, std::uint64_t seed,
                                const RunOptions& how);

}  // namespace course
