// This file is the program course-cpu-examiner, which the grader starts as `course-cpu-examiner
// FOLDER`. The program does the work of course-examiner for a chapter that has no kernels. It
// builds much faster, because it leaves out the simulator, the other chapters and the picture
// formats.

#include "common/grader/cpu/cpu_answer.hpp"
#include "common/support/error.hpp"

namespace course {

static void examine_cpu_only(const Task& task) {
  if (task.exercise.where != kCpu || task.wants_picture())
    throw InputError("this exercise needs the whole examiner; unset COURSE_EXAMINER");
  examine_cpu_answer(task, nullptr);
}

}  // namespace course

int main(int argc, char** argv) {
  return course::run_examiner(argc, argv, course::examine_cpu_only);
}
