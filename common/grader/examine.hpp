#pragma once

// This file starts an examiner on one answer, and collects its output. An examiner is the child
// process that builds and runs the learner's code, so that a crash there cannot end the grader.

#include <filesystem>
#include <functional>
#include <optional>

#include "common/grader/examiner_state.hpp"
#include "common/grader/request.hpp"

namespace course {

// This describes an examiner that ended before it had finished, for example by a crash.
struct EarlyExit {
  Activity during;
  CaseId case_id;
  int status, signal;
  std::string cause;  // An example is "Segmentation fault".

  bool was_at_a_limit() const;
};

struct ExaminerOutput {
  Results results;
  std::optional<EarlyExit> early_exit = {};
  std::string printed = {};  // This is what the learner's code printed.

  bool has_exited_during(Activity activity) const {
    return early_exit && early_exit->during == activity;
  }
  // has_fatal_exit() returns whether an early exit fails the answer. An exit during an estimate or
  // an inspection does not, because those only give advice.
  bool has_fatal_exit() const {
    return early_exit && !has_exited_during(Activity::kEstimating) &&
           !has_exited_during(Activity::kInspecting);
  }
};

// The grader calls this function several times a second with the examiner's state, to show
// progress.
using StateWatcher = std::function<void(const ExaminerState&)>;

// examine() runs the program `examiner`, and waits for it. It throws InputError if the examiner
// refuses the request, or is killed from outside.
ExaminerOutput examine(const std::filesystem::path& examiner, const Request& request,
                       const StateWatcher& watch = {});

}  // namespace course
