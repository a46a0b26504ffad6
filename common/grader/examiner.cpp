// This file is the program course-examiner, which the grader starts as `course-examiner FOLDER`.
// The program builds the answer that the request in FOLDER names, runs it, and saves the results in
// FOLDER.

#include "common/device/check.hpp"
#include "common/grader/cpu/cpu_answer.hpp"
#include "common/grader/kernels.hpp"
#include "common/grader/picture.hpp"

namespace course {

static void examine_any(const Task& task) {
  if (task.wants_picture()) require_image_path(task.request.picture_out);
  if constexpr (kSimulated) {
    if (task.exercise.where == kCpu) return examine_cpu_answer(task, run_on_picture);
  }
  examine_kernels(task);
}

}  // namespace course

int main(int argc, char** argv) { return course::run_examiner(argc, argv, course::examine_any); }
