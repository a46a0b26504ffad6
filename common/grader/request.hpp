#pragma once

// What the grader asks of an examiner.

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/simulator/simulator.hpp"

namespace course {

struct Request {
  std::filesystem::path description, source;
  std::uint64_t seed = 1;
  // No picture without the second. Without the first, the test card, if the kind shows it.
  std::filesystem::path picture_in = {}, picture_out = {};
  bool sanitized = false;               // For CPU code: only look for bad accesses.
  std::string size = {}, gpu = "h100";  // For its speed.
  bool profile = false;
  std::filesystem::path report = {};
  bool confined = true;  // Whether it may write only in its scratch folder, if the system allows.
  bool quick = false;    // Whether the large sizes are left out. Then there can be no pass.
  bool gpu_checks_medal = false;  // If so, the simulator is spared the run at the full size.
  std::string only_case = {};     // If there is one, no other is run, and there can be no pass.
  sim::InspectionOptions inspection = {};
  // If the user has not named the picture, its name is this, and then what the kind calls it.
  std::string picture_stem = {};

  std::filesystem::path final_picture(const std::string& suffix) const {
    if (picture_stem.empty()) return picture_out;
    return picture_out.parent_path() / (picture_stem + '_' + suffix + ".png");
  }
};

}  // namespace course
