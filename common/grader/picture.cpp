#include "common/grader/picture.hpp"

#include <fmt/format.h>

#include "common/grader/limits.hpp"

namespace course {

void transpose_picture(const Task& task, const Step& answer, MarkSheet& sheet) {
  const std::filesystem::path &in = task.request.picture_in, &out = task.request.picture_out;
  limit_file_size(in.empty() ? kLargestFile : UINT64_MAX);
  sheet.enter(MarkSheet::State::kBusy, "on the picture");
  const std::optional<Image> result =
      task.kind.on_picture(in.empty() ? test_card() : read_image(in), answer, task.exercise.name);
  if (!result) return sheet.add({Topic::kPicture, Mark::kNo, "some pixels came out wrong"});
  write_image(out, *result);
  sheet.add({Topic::kPicture, Mark::kYes,
             fmt::format("your code turned {} into {}", in.empty() ? "the test card" : in.string(),
                         out.string()),
             in.empty() ? "For a picture of your own, add --picture FILE.\n" : ""});
}

}  // namespace course
