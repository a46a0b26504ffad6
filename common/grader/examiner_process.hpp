#pragma once

// What course-examiner and course-cpu-examiner have in common. The grader starts one with the name
// of a scratch folder, which holds a request. It leaves a mark sheet there.

#include <cstdint>

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/grader/marks.hpp"
#include "common/grader/plugin.hpp"

namespace course {

inline constexpr std::uint64_t kMostPrinted = 4 << 20, kLargestFile = 1 << 29;

struct Task {
  const Request& request;
  const Exercise& exercise;
  const Kind& kind;

  bool wants_picture() const {
    return !request.picture_out.empty() && (!request.picture_in.empty() || kind.moves_pixels);
  }
};

// The whole of main(). It confines the process, checks the request, and has `examine` fill in the
// sheet. `examine` may throw BuildError, which fails the answer, or InputError, which does not.
int run_examiner(int argc, char** argv, void (*examine)(const Task&, MarkSheet&));

// Loads an answer that has been built. From here on the learner's code runs, under the limits.
std::vector<Step> load_answer(const Plugin& answer, MarkSheet& sheet);

}  // namespace course
