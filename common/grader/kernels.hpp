#pragma once

// This file declares the examination of an answer that has kernels. Each back end defines it.

#include "common/grader/examiner_process.hpp"

namespace course {

// examine_kernels() examines an answer with kernels. In the simulator's build, on_simulator.cpp
// defines this function, and its results give the grade. In the GPU's build, on_gpu.cpp defines it,
// confirms that grade and adds a measured time.
void examine_kernels(const Task& task);

}  // namespace course
