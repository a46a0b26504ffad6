#pragma once

// The table that stands in for times where there is no GPU.

#include "common/harness/step.hpp"
#include "common/report/records.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct Estimated {
  const Step* step;
  sim::Report report = {};  // Empty if it has no estimate.
};

// `published` are the figures that were measured at this size, with this code.
void print_estimates(const std::string& title, const Problem& problem, const Shape& size,
                     const sim::Gpu& gpu, const std::vector<Estimated>& steps,
                     const Records& published);

}  // namespace course
