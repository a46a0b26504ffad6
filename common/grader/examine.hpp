#pragma once

// Starts one examiner on one answer, and collects what it leaves behind.

#include <filesystem>
#include <functional>
#include <optional>

#include "common/grader/request.hpp"
#include "common/grader/sheet.hpp"

namespace course {

// How an examiner ended, if that was before it had finished.
struct SuddenEnd {
  Activity during;
  Place place;
  int status, signal;
  std::string cause;  // In the system's words.

  bool was_at_a_limit() const;
};

struct Examined {
  Results results;
  std::optional<SuddenEnd> sudden_end = {};
  std::string printed = {};  // By the learner's code.

  bool has_ended_during(Activity activity) const {
    return sudden_end && sudden_end->during == activity;
  }
  // An estimate and an inspection are only advice, so an end during one is no fault.
  bool has_ended_badly() const {
    return sudden_end && !has_ended_during(Activity::kEstimating) &&
           !has_ended_during(Activity::kInspecting);
  }
};

// It is shown the examiner's sheet several times a second.
using SheetWatcher = std::function<void(const Sheet&)>;

// Throws InputError.
Examined examine(const std::filesystem::path& examiner, const Request& request,
                 const SheetWatcher& watch = {});

}  // namespace course
