#include "common/grader/picture.hpp"

#include "common/grader/limits.hpp"

namespace course {

void run_on_picture(const Task& task, const Step& answer) {
  Results& results = task.sheet.results;
  if (!task.wants_picture() || !results.has_no_fault()) return;
  const std::filesystem::path& in = task.request.picture_in;
  const RoomForFiles room(in.empty() ? kLargestFile : UINT64_MAX);
  task.sheet.begin(Activity::kOnPicture);
  const std::optional<Image> result =
      task.kind.on_picture(in.empty() ? test_card() : read_image(in), answer, task.exercise.name);
  results.is_picture_right = result.has_value();
  results.picture_suffix = task.kind.picture_suffix;
  if (!result) return task.sheet.keep_what_was_printed();
  write_image(task.request.picture_out, *result);
}

}  // namespace course
