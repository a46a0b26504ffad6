#pragma once

// This file measures an answer's time on a real CPU or GPU. There the timed size runs quickly, so
// the result is checked at that size first. Only --quick leaves out the full check.

#include "common/grader/examination.hpp"

namespace course {

// time_beside() times the answer and the worked answer. `worked` has a step for each of the
// answer's functions. It is empty if the instructor has kept the worked answer back.
void time_beside(const Task& task, Examination& examination, const std::vector<Step>& worked);

// time_on_ladder() times a challenge's answer and the `worked` steps, and makes the ladder from
// those times.
void time_on_ladder(const Task& task, Examination& examination, std::vector<Step> worked);

}  // namespace course
