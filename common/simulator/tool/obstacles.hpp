#pragma once

#include <string>

#include "common/simulator/compiler/nvcc.hpp"

namespace course::sim {

// What to tell of a file that the C++ compiler has refused, given all that it said. What the
// simulator lacks is named first. Then nvcc has the word on what is CUDA, and if it accepts the
// file, the fault is the simulator's, which takes one line to say.
std::string why_it_does_not_build(const std::string& compiler_output, const Opinion& nvcc);

// Without the warnings about libraries that it includes but, since it has built, does not use.
std::string other_warnings(const std::string& compiler_output);

}  // namespace course::sim
