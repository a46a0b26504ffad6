// This file reads the user's picture or makes the test card, runs the answer on it, and saves the
// result.

#include "common/grader/picture.hpp"

#include "common/grader/limits.hpp"

namespace course {

void run_on_picture(const Task& task, const Step& answer) {
  Results& results = task.state.results;
  if (!task.wants_picture() || !results.has_no_fault()) return;
  const std::filesystem::path& in = task.request.picture_in;
  const AllowLargeFiles large_files(in.empty() ? kLargestFile : UINT64_MAX);
  task.state.begin(Activity::kOnPicture);
  const std::optional<Image> result =
      task.kind.on_picture(in.empty() ? test_card() : read_image(in), answer, task.exercise.name);
  results.is_picture_right = result.has_value();
  results.picture_suffix = task.kind.picture_suffix;
  if (!result) return task.state.mark_end_of_failed_run();
  write_image(task.request.picture_out, *result);
}

}  // namespace course
