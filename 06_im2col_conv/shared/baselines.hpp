#pragma once

// Chapter 07 measures itself against these NHWC steps.

#include "common/harness/step.hpp"

course::Step im2col_nhwc_step();
course::Step cpu_im2col_step();
course::Step implicit_step(const std::string& name);
