#pragma once

// A step on the simulator, at a size that is too large to run. Its arrays hold only zeros.

#include "common/harness/step.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// The mode is kRehearse or kOnlyEstimate. The only findings are illegal launches.
sim::Report rehearse(const Step& step, const Problem& problem, const Shape& shape,
                     const sim::Recording::Options& options);

// Empty for a step that is more than its kernels, or that cannot take the size.
sim::Report estimate_step(const Step& step, const Problem& problem, const Shape& shape,
                          const sim::Gpu& gpu);

}  // namespace course
