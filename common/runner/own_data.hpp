#pragma once

// Several modes work on the user's own files, such as matrices or pictures. They share these
// functions.

#include "common/harness/workbench.hpp"
#include "common/runner/chapter.hpp"

namespace course {

struct Choice {
  const Experiment& experiment;
  const Step& step;
};

// This function chooses the step for the user's data: the one that --step names, or else `usual`.
Choice choose_step(const Chapter& chapter, const Options& options, std::string_view usual);

// The result is true if a sum of `terms` products of these values, plus one addend, is sure to be
// finite. Otherwise, the function prints a warning.
bool can_be_checked(std::span<const float> a, std::span<const float> b, int terms,
                    std::span<const float> addends = {});

// This function runs a step once, without counters. It shows progress, prints what went wrong, and
// returns true if the output is right.
bool run_on_own_data(Workbench& workbench, const Step& step, const std::string& subject,
                     bool check = true);

}  // namespace course
