#pragma once

// A rehearsal calls a step on the simulator at a size that is too large to run in full. It gives
// the step's launches and their estimated times, but no result. The arrays hold only zeros.

#include "common/harness/step.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// `options.mode` must be kRehearse or kOnlyEstimate. The report's only findings are illegal
// launches.
sim::Report rehearse(const Step& step, const Problem& problem, const Shape& shape,
                     const sim::Recording::Options& options);

// This function estimates a step's time on `gpu`. If the step does its own copying, the report also
// has an estimate of the whole program. The report is empty if the step runs on the CPU, times
// itself, or cannot take the size.
sim::Report estimate_step(const Step& step, const Problem& problem, const Shape& shape,
                          const sim::Gpu& gpu);

}  // namespace course
