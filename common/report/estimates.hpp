#pragma once

// Without a GPU, a chapter cannot measure its kernels. It prints this table of estimates instead.

#include "common/harness/step.hpp"
#include "common/report/records.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct Estimated {
  const Step* step;
  sim::Report report = {};  // The report is empty if the step has no estimate.
};

// `published` holds the times that were measured on a real GPU, at this size and with this code.
void print_estimates(const std::string& title, const Problem& problem, const Shape& size,
                     const sim::Gpu& gpu, const std::vector<Estimated>& steps,
                     const Records& published);

}  // namespace course
