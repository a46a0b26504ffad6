#pragma once

// How near the estimates come to what GPUs have measured.

#include <string>
#include <vector>

#include "common/support/table.hpp"

namespace course::docs {

struct Trial {
  std::string problem;  // The times of those that share one can be ranked.
  double measured, estimated;
};

struct Accuracy {
  double median_error, within_two;  // As shares of 1.
  int pairs, pairs_in_order;        // Of those that differ by 1.3 times or more.
};

Accuracy accuracy_of(const std::vector<Trial>& trials);

// A program of docs/calibration: what it measured, and the CSV of ./course sim --estimate.
struct Calibration {
  Table measured, estimated;
  std::string gpu;

  Calibration(const std::string& name, std::string gpu);
  // Nsight Compute empties the caches before each launch, unless it is told not to.
  std::vector<Trial> trials(const std::string& column = "cold_ms") const;
};

// A chapter's GPU steps at the sizes of its published figures: in all its tables, or in one.
std::vector<Trial> trials_of_chapter(const std::string& chapter,
                                     const std::string& only_table = "");

// The programs of docs/calibration/programs.cu, whose CUDA events read the estimated timeline.
struct WholeProgram {
  std::string name;
  Trial trial;
};
std::vector<WholeProgram> whole_programs();

std::string plot_trials(const std::vector<Trial>& held_out, const std::vector<Trial>& steps);

}  // namespace course::docs
