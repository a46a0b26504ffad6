#pragma once

// What course-examiner and course-cpu-examiner have in common. The grader starts one with the name
// of a scratch folder, which holds a request. It leaves a sheet of results there.

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/grader/plugin.hpp"
#include "common/grader/request.hpp"
#include "common/grader/sheet.hpp"

namespace course {

struct Task {
  const Request& request;
  const Exercise& exercise;
  const Kind& kind;
  SheetWriter& sheet;
  sim::Report& shown;  // The run for a web page: the first that had findings, or was wrong.

  bool wants_picture() const {
    return !request.picture_out.empty() && (!request.picture_in.empty() || kind.moves_pixels);
  }
};

// The whole of main(). It confines the process, checks the request, and has `examine` fill in the
// sheet. `examine` may throw BuildError, which fails the answer, or InputError, which does not.
int run_examiner(int argc, char** argv, void (*examine)(const Task&));

// Notes that the answer has been built. Throws BuildError if it includes what it may not.
void accept_build(const Task& task, const Plugin& answer, const std::string& warnings);

// Loads an answer that has been built. From here on the learner's code runs, under the limits.
std::vector<Step> load_answer(const Plugin& answer, SheetWriter& sheet);

// Loads another copy of it. Rehearsals and estimates skip kernels, so they may have left the first
// copy's static variables out of step with its arrays.
std::vector<Step> load_afresh(const Plugin& answer, SheetWriter& sheet);

// This does the same once the grade is settled.
std::vector<Step> load_to_inspect(const Plugin& answer, SheetWriter& sheet);

}  // namespace course
