#pragma once

// A Workbench holds one set of inputs for a problem, and runs steps on them. For each step, it puts
// the data on the host or the device, and fills the output with kPoison. It then calls the step,
// checks the result, and times the step. The chapters' tables, the user's own files and the grader
// all use it.

#include <optional>
#include <span>

#include "common/device/resources.hpp"
#include "common/device/timing.hpp"
#include "common/harness/obstacles.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct RunOptions {
  // With 0, a step runs once and is not timed. A simulated step is never timed.
  double timing_budget_ms = 0;
  bool allow_single_run = false;  // If true, slow work may be timed on a single run.
  bool trace = true;              // If true, the simulator collects counters and findings.
  bool check = true;
  bool keep_output = true;  // If true, the output is copied from the device. A check needs that.
  sim::Recording::Options simulation = {};
  Coverage coverage = Coverage::kSample;
  bool watch_inputs = false;  // If true, the run finds out which inputs the step changes.
};

// An Outcome holds all that one run of a step has shown.
struct Outcome {
  Shape shape;
  Verdict verdict = {};
  std::optional<Timing> timing = {};
  sim::Report report = {};
  std::optional<std::string> skipped = {};  // If the step did not run, this is the reason.
  // If this is true, the step ran on the first rows only, and its time was scaled up.
  bool extrapolated = false;
  std::optional<std::size_t> workspace_bytes = {};  // This is set if the step asks for a workspace.
  std::string method = {};
  // RunOptions::watch_inputs fills this list. The first input has the index 0.
  std::vector<std::size_t> changed_inputs = {};

  bool failed() const { return !verdict.correct() || report.has_errors(); }
};

class Workbench {
 public:
  // The first constructor makes random inputs, and the second takes the caller's.
  Workbench(const Problem& problem, const Shape& shape, std::uint64_t seed);
  Workbench(const Problem& problem, Shape shape, std::vector<Bytes> inputs);

  Outcome run(const Step& step, const RunOptions& how);

  std::span<const std::byte> output() const;  // This is the output of the latest run.
  double work() const { return problem_.work(shape_); }

  // This function shows the start of each input and of the latest output. It is for a check that
  // makes no excerpts of its own.
  WrongOutput excerpts() const;

 private:
  Operands on_host();
  // `fence` is the size in bytes of the guard zone on each side of the output.
  Operands on_device(std::size_t fence);
  void run_once(const Step& step, const Operands& operands, const RunOptions& how,
                Outcome& outcome);
  Verdict judge(const Step& step, Coverage coverage, void* workspace);
  // These two functions undo a step's changes to the inputs. They return the indices of the inputs
  // that it had changed.
  std::vector<std::size_t> restore_host_inputs(const std::vector<Bytes>& originals);
  std::vector<std::size_t> restore_device_inputs();

  const Problem& problem_;
  Shape shape_;
  std::vector<Bytes> inputs_;
  // This holds the output on the host, between two guard zones that reveal writes out of bounds.
  Bytes fenced_output_;
  std::vector<DeviceBuffer<std::byte>> device_inputs_;
  DeviceBuffer<std::byte> device_output_;
};

// This function describes what went wrong: the simulator's findings, and the check's verdict. The
// text is empty if nothing did.
std::string describe_trouble(const Outcome& outcome, const std::string& subject);

// This function runs a step on the problem's ragged shapes, smallest first. It stops after the
// first failure.
std::vector<Outcome> run_ragged(const Problem& problem, const Step& step, std::uint64_t seed,
                                const RunOptions& how);

}  // namespace course
