#pragma once

// This file has the code that course-examiner and course-cpu-examiner share. The grader starts an
// examiner with the name of a scratch folder, which holds a Request. The examiner saves its results
// in that folder, as an ExaminerState.

#include "common/grader/examiner_state.hpp"
#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/grader/plugin.hpp"
#include "common/grader/request.hpp"

namespace course {

// A task holds all that an examiner needs to examine one answer.
struct Task {
  const Request& request;
  const Exercise& exercise;
  const Kind& kind;
  StateWriter& state;
  // The web page of --report shows this run. It is the first run that had findings or was wrong.
  sim::Report& page_report;

  bool wants_picture() const {
    return !request.picture_out.empty() && (!request.picture_in.empty() || kind.moves_pixels);
  }
};

// This is the body of an examiner's main(). It confines the process, checks the request, and calls
// `examine` to fill in the results. If `examine` throws BuildError, the answer fails. If it throws
// InputError, the answer gets no grade.
int run_examiner(int argc, char** argv, void (*examine)(const Task&));

// accept_build() records that the answer has been built. It throws BuildError if the answer
// includes a forbidden file.
void accept_build(const Task& task, const Plugin& answer, const std::string& warnings);

// load_answer() loads an answer that has been built. Loading runs the answer's static constructors,
// so the limits apply from here on.
std::vector<Step> load_answer(const Plugin& answer, StateWriter& state);

// load_fresh_copy() loads another copy of the answer, with new static variables. Rehearsals and
// estimates skip kernels, so they may have left the first copy's static variables inconsistent with
// its arrays.
std::vector<Step> load_fresh_copy(const Plugin& answer, StateWriter& state);

// load_to_inspect() loads another copy after the grade is decided. A crash from here on does not
// fail the answer.
std::vector<Step> load_to_inspect(const Plugin& answer, StateWriter& state);

}  // namespace course
