#pragma once

#include "common/runner/chapter.hpp"

namespace course::backprop {

Experiment sum_table();
Experiment softmax_table();

}  // namespace course::backprop
