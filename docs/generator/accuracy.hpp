#pragma once

// These functions measure how close the estimates are to the times of real GPUs.

#include <string>
#include <vector>

#include "common/support/table.hpp"

namespace course::docs {

// A Trial is one measured time with its estimate, both in milliseconds.
struct Trial {
  std::string problem;  // Trials of the same problem can be ranked by their times.
  double measured, estimated;
};

struct EstimateAccuracy {
  // Both are fractions. The second counts estimates within a factor of two.
  double median_error, within_two;
  // A pair is two trials of one problem whose measured times differ by a factor of 1.3 or more.
  int pairs, pairs_in_order;
};

EstimateAccuracy accuracy_of(const std::vector<Trial>& trials);

// A Calibration holds two tables for a program in docs/calibration: the measured times, and the CSV
// of ./course sim --estimate.
struct Calibration {
  Table measured, estimated;
  std::string gpu;

  Calibration(const std::string& name, std::string gpu);
  // The default column is the estimate for cold caches, because Nsight Compute normally empties the
  // caches before each launch.
  std::vector<Trial> trials(const std::string& column = "cold_ms") const;
};

// This function estimates a chapter's GPU steps at the sizes of its published figures. `only_table`
// can choose one table.
std::vector<Trial> trials_of_chapter(const std::string& chapter,
                                     const std::string& only_table = "");

// A WholeProgram is one program of docs/calibration/programs.cu. On the simulator, its CUDA events
// read the estimated timeline.
struct WholeProgram {
  std::string name;
  Trial trial;
};
std::vector<WholeProgram> whole_programs();

std::string plot_trials(const std::vector<Trial>& held_out, const std::vector<Trial>& steps);

}  // namespace course::docs
