#pragma once

// A step on the simulator, at a size that is too large to run. Its arrays hold only zeros.

#include "common/harness/step.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// The mode is kRehearse or kOnlyEstimate. The only findings are illegal launches.
sim::Report rehearse(const Step& step, const Problem& problem, const Shape& shape,
                     const sim::Recording::Options& options);

// The report of a step that does its own copying has an estimate of the whole program too. It is
// empty for a step that runs on the CPU, that times itself, or that cannot take the size.
sim::Report estimate_step(const Step& step, const Problem& problem, const Shape& shape,
                          const sim::Gpu& gpu);

}  // namespace course
