#pragma once

// This file defines the request, in which the grader tells an examiner what to do.

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/simulator/simulator.hpp"

namespace course {

struct Request {
  // These are the exercise's .ini file and the answer.
  std::filesystem::path description, source;
  std::uint64_t seed = 1;
  // No picture is made if `picture_out` is empty. If only `picture_in` is empty, a kind that moves
  // pixels uses the test card.
  std::filesystem::path picture_in = {}, picture_out = {};
  // If this is true, a CPU answer is only checked for bad accesses, by AddressSanitizer.
  bool sanitized = false;
  std::string size = {}, gpu = "h100";  // The answer's speed is shown for this size and GPU.
  bool profile = false;
  std::filesystem::path report = {};
  // If this is true, the answer may write only in its scratch folder, provided that Linux has
  // Landlock.
  bool confined = true;
  bool quick = false;  // If this is true, the large sizes are left out, and the answer cannot pass.
  // If this is true, a real GPU will run the timed size, so the simulator need not.
  bool gpu_checks_medal = false;
  // If this names a case, no other case is run, and the answer cannot pass.
  std::string only_case = {};
  sim::InspectionOptions inspection = {};
  // If the user has not named the output picture, its name is this stem and then the kind's suffix.
  std::string picture_stem = {};

  std::filesystem::path final_picture(const std::string& suffix) const {
    if (picture_stem.empty()) return picture_out;
    return picture_out.parent_path() / (picture_stem + '_' + suffix + ".png");
  }
};

}  // namespace course
