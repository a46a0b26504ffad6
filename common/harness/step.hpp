#pragma once

// A Step is one way to solve a Problem, such as one kernel of a lesson. It holds the function to
// call, and says where that function runs and which sizes it can take.

#include <limits>
#include <string>
#include <vector>

#include "common/device/timing.hpp"
#include "common/harness/problem.hpp"

namespace course {

// This enum says which processor runs a step. kCpu means one thread.
enum Where {
  kCpu,
  kAllCores,
  kGpu,          // The step takes device pointers, and the device times it.
  kGpuFromHost,  // The step takes host pointers. Its own copies are timed too.
};

// The role decides when a step runs, and how a table shows it. Core steps always run.
enum Role {
  kCore,
  kFurther,   // The step runs only with --all, unless it sets `always_runs`.
  kBest,      // This is the last of the further steps, and it always runs.
  kBaseline,  // The step is only for comparison. A table's ratios are to its first baseline.
  kCeiling,   // This baseline only copies its input, which shows the highest possible rate.
};

// Limits say which sizes a step can take.
struct Limits {
  // If a size has more work than this, the step runs on the first rows only, and its time is scaled
  // up.
  double most_work = std::numeric_limits<double>::infinity();
  bool huge = false;         // The step can index more elements than an int can count.
  bool any_element = false;  // The step moves elements of any size, and not only floats.
  // These two are for a 2-D grid, which can have only 65535 blocks along y. `grid_y_side` is the
  // index of the shape's side that goes along y. One block covers `grid_y_step` of that side.
  int grid_y_side = 0, grid_y_step = 0;
  bool dilation = false;  // The step can do a dilated convolution.
};

// A Requirement is something that a step needs from the machine. If it is not met, the step is
// skipped.
struct Requirement {
  std::function<bool()> is_met;
  std::string otherwise;  // This is the reason for a skip, such as "it needs a GPU".
};

Requirement real_gpu();
Requirement installed(const std::string& library, bool is_there);

// A WorkspaceSize returns the bytes of scratch memory that a step needs. The operands that it gets
// have a shape, but no pointers yet.
using WorkspaceSize = std::function<std::size_t(const Operands&)>;

struct Step {
  std::string name;
  Where where = kGpu;
  Role role = kCore;
  Call call = {};
  std::string idea = {};
  Limits limits = {};
  WorkspaceSize workspace = {};  // The workspace is allocated before the timing starts.
  Arithmetic arithmetic = Arithmetic::kFp32;
  std::vector<Requirement> needs = {};
  // A further step sets this if its table would make no sense without it.
  bool always_runs = false;
  // If set, this is timed in place of `call`. A baseline uses it to leave out work such as a change
  // of layout.
  Call timed = {};
  // If set, this function times the step, for about the given number of milliseconds. It is for a
  // step that keeps its state from `call`.
  std::function<Timing(double)> own_timing = {};
  // If set, this function names the algorithm that a baseline has chosen.
  std::function<std::string(const Operands&)> method = {};
  // This names the step's file in steps/, without its number. It is needed only if it differs from
  // `name`.
  std::string file = {};

  bool uses_gpu() const { return where == kGpu || where == kGpuFromHost; }
  bool is_baseline() const { return role == kBaseline || role == kCeiling; }
  const Requirement* unmet_need() const;  // This returns the first unmet need, or null.
};

std::string device_of(const Step& step);  // An example is "NVIDIA H100 80GB HBM3".

}  // namespace course
